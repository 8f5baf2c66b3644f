# shellcheck shell=bash disable=SC2016,SC2154,SC2059
# The shell's own messages. They must work when the checker is down, so their Chinese is here too.

# Usage: NAME [DETAIL]. Prints a message to standard error.
_shellhook_message() {
  local _sh_text
  _shellhook_translate "$1"
  builtin printf "shellhook: $_sh_text" "${2-}" >&2
}

# Usage: NAME. Sets _sh_text to the message, in the language that the checker last reported.
_shellhook_translate() {
  local _sh_language=${_shellhook_language:-${SHELLHOOK_LANGUAGE:-auto}} _sh_en _sh_zh
  [[ $_sh_language != auto ]] || _sh_language=${LC_ALL:-${LC_MESSAGES:-${LANG-}}}
  case $1 in
    off) _sh_en='off in this shell, until `shellhook on`\n' _sh_zh='已在此 shell 中关闭，直到运行 `shellhook on`\n' ;;
    on) _sh_en='%s in this shell\n' _sh_zh='已在此 shell 中开启（%s）\n' ;;
    failed)
      _sh_en='commands are NOT being checked: %s\n  `shellhook doctor` names the fix\n'
      _sh_zh='命令目前未经检查：%s\n  运行 `shellhook doctor` 查看修复方法\n'
      ;;
    missing)
      _sh_en='commands are NOT being checked: it is not installed here, or not on PATH\n'
      _sh_zh='命令目前未经检查：这里没有安装 shellhook，或它不在 PATH 中\n'
      ;;
    silent) _sh_en='the checker does not answer' _sh_zh='检查进程没有响应' ;;
    gone)
      _sh_en='the checker went away, so nothing ran; press Enter to try again\n'
      _sh_zh='检查进程已退出，命令没有执行；按回车重试\n'
      ;;
    claimed) _sh_en='this terminal is yours now\n' _sh_zh='这个终端现在由你使用\n' ;;
    agent-unchecked)
      _sh_en='not run, since it could not be checked. A person takes this terminal with Ctrl-X Ctrl-P\n'
      _sh_zh='无法检查，因此没有执行。本人可按 Ctrl-X Ctrl-P 接管此终端\n'
      ;;
    joined)
      _sh_en='nothing ran: text arrived at the end of a line that had been stopped. Ctrl-Y brings both back\n'
      _sh_zh='没有执行：被拦下的命令后面又接上了新的文字。按 Ctrl-Y 可取回整行\n'
      ;;
    unchecked) _sh_en='this line was not checked. Run it? [y/N] ' _sh_zh='这一行未经检查。要执行吗？[y/N] ' ;;
    ask-key)
      _sh_en='shell.ask_key must look like C-g or M-a; Ctrl-X Ctrl-A still works\n'
      _sh_zh='shell.ask_key 应写成 C-g 或 M-a 的形式；Ctrl-X Ctrl-A 仍然可用\n'
      ;;
    placeholder) _sh_en='type the value for %s' _sh_zh='请输入 %s 的值' ;;
    unfilled)
      _sh_en='not run: %s is still to be filled in; Ctrl-X Ctrl-A goes to it\n'
      _sh_zh='未执行：%s 还没有填写；按 Ctrl-X Ctrl-A 跳到那里\n'
      ;;
    comparison)
      _sh_en='not run: the shell would take > or < for a redirect; put the words in quotes\n'
      _sh_zh='未执行：shell 会把 > 或 < 当成重定向；请给这句话加上引号\n'
      ;;
    ble | enter | editing | history)
      _shellhook_translate_obstacle "$1"
      _sh_en+='\n  `shellhook doctor` names the fix\n' _sh_zh+='\n  运行 `shellhook doctor` 查看修复方法\n'
      ;;
    no-program)
      _sh_en='commands are NOT being checked: the plugin needs the program\n  install it with: pipx install %s\n'
      _sh_zh='命令目前未经检查：插件需要 shellhook 程序\n  安装方法：pipx install %s\n'
      ;;
    missed)
      _sh_en='the last line was NOT checked: a rebound key ran it, and history left it out\n'
      _sh_zh='上一行未经检查：它由被重新绑定的按键执行，且没有记入历史\n'
      ;;
    best-effort)
      _sh_en='best-effort mode on bash %s: subshells and some redirects are not stopped.\n'
      _sh_en+='  zsh, and bash 4.4 or later, are guarded in full.\n'
      _sh_zh='bash %s 只能尽力防护：拦不住子 shell 和部分重定向。\n  zsh 以及 bash 4.4 及以上版本有完整防护。\n'
      ;;
  esac
  [[ $_sh_language == zh* ]] && _sh_text=$_sh_zh || _sh_text=$_sh_en
}

_shellhook_translate_obstacle() {
  case $1 in
    ble) _sh_en='ble.sh %s has no hook for it' _sh_zh='ble.sh %s 没有可用的钩子' ;;
    enter) _sh_en='Enter is bound to %s, which runs lines by itself' _sh_zh='回车键绑定到了 %s，它会自行执行命令' ;;
    editing) _sh_en='line editing is off, and so is history or promptvars' _sh_zh='行编辑已关闭，历史记录或 promptvars 也已关闭' ;;
    history)
      _sh_en='line editing is off, so lines that history leaves out are NOT checked'
      _sh_zh='行编辑已关闭，不记入历史的命令不会被检查'
      return
      ;;
  esac
  _sh_en="commands are NOT being checked: $_sh_en" _sh_zh="命令目前未经检查：$_sh_zh"
}
