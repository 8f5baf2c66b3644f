"""What each language's functions do. `a.b|c` stands for `a.b` and `a.c`; `*.name` is that name on any object."""

from __future__ import annotations

from shellhook.effects.languages import actions, command_lines, results, stores
from shellhook.effects.languages.runtime import Action

_SHARED: dict[Action, str] = {
    results.first: "str.strip|trim|chomp|to_s|toString|encode|decode|name|path Path.to_s|path",
    results.split: "str.split",
    results.join: "str.join list.join",
    stores.flush: "*.flushall|flushdb|flushAll|flushDb",
}

_PYTHON: dict[Action, str] = {
    actions.delete: "os.remove|unlink|rmdir|removedirs Path.unlink|rmdir",
    actions.delete_found: "*.unlink",
    actions.delete_tree: "*.rmtree|remove_tree",
    actions.overwrite: "os.truncate Path.write_text|write_bytes",
    actions.create: "os.mkdir|makedirs Path.mkdir|touch",
    actions.read: "Path.read_text|read_bytes",
    actions.open_file: "open io.open os.open codecs.open gzip.open builtins.open Path.open",
    actions.move: "os.rename|renames|replace shutil.move Path.rename|replace",
    actions.copy: "shutil.copy|copy2|copyfile|copytree",
    actions.link: "os.symlink|link",
    actions.change_permissions: "os.chmod|chown|lchown shutil.chown Path.chmod",
    actions.change_folder: "os.chdir",
    actions.shell: (
        "os.system|popen posix.system subprocess.run|call|check_call|check_output|Popen|getoutput|getstatusoutput "
        "commands.getoutput|getstatusoutput pty.spawn pexpect.run|spawn asyncio.create_subprocess_shell"
    ),
    actions.spawn: "asyncio.create_subprocess_exec",
    actions.replace_process: "os.execv|execvp|execve|execvpe|execl|execlp|spawnv|spawnvp|spawnl|spawnlp|posix_spawn",
    actions.send: "requests.post|put|patch|delete httpx.post|put|patch|delete",
    actions.redirect_to_socket: "os.dup2",
    results.standard_input: "input",
    actions.evaluate: "exec eval builtins.exec|eval",
    results.first: (
        "str list tuple set iter sorted reversed compile os.fspath os.path.abspath|realpath|normpath shlex.split|quote "
        "Path.resolve|absolute|as_posix sqlalchemy.text textwrap.dedent tqdm.tqdm"
    ),
    results.second: "filter",
    results.numbered: "enumerate",
    results.module: "__import__ importlib.import_module",
    results.attribute: "getattr",
    results.environment: "os.getenv os.environ.get",
    results.home: "pathlib.Path.home Path.home",
    results.working_folder: "os.getcwd pathlib.Path.cwd Path.cwd",
    results.temporary_folder: "tempfile.gettempdir",
    results.temporary_file: "tempfile.mkdtemp|mktemp|TemporaryDirectory|NamedTemporaryFile",
    results.with_home: "os.path.expanduser|expandvars Path.expanduser",
    results.path: "os.path.join pathlib.Path|PosixPath Path Path.joinpath",
    results.parent: "os.path.dirname Path.parent",
    results.parents: "Path.parents",
    command_lines.declare: "*.add_argument|add_subparsers",
    command_lines.parse: "*.parse_args",
    results.glob: "glob.glob|iglob Path.glob|rglob",
    results.names_in_folder: "os.listdir",
    results.paths_in_folder: "os.scandir Path.iterdir",
    results.walk: "os.walk Path.walk",
    results.apply: "map",
    results.fill: "str.format|__mod__",
    results.download: "*.urlopen requests.get httpx.get",
    results.decode: "*.b64decode|b32decode|b85decode|urlsafe_b64decode|unhexlify|fromhex|decompress codecs.decode",
    stores.query: "*.execute|executescript|exec_driver_sql",
    stores.drop: "*.drop|drop_database|drop_collection",
    stores.delete_matching: "*.delete_many",
    stores.update_matching: "*.update_many",
    stores.delete_records: "*.objects.all.delete *.query.delete",
    stores.drop_tables: "*.drop_all",
}

_JAVASCRIPT: dict[Action, str] = {
    actions.delete: "*.rm|rmdir|unlink|rmSync|rmdirSync|unlinkSync Deno.remove|removeSync",
    actions.delete_tree: "fs.remove|removeSync|emptyDir *.emptyDirSync|rimraf|rimrafSync rimraf.sync",
    actions.overwrite: (
        "fs.truncate|outputFile *.writeFile|writeFileSync|truncateSync|createWriteStream "
        "Deno.writeTextFile|writeTextFileSync|truncate Bun.write"
    ),
    actions.append: "*.appendFile|appendFileSync",
    actions.create: "fs.mkdir *.mkdirSync Deno.mkdir",
    actions.read: "*.readFile|readFileSync Deno.readTextFile|readTextFileSync",
    actions.open_file: "fs.open *.openSync",
    actions.move: "fs.rename|move|moveSync *.renameSync Deno.rename",
    actions.copy: "fs.cp|copy|copySync *.cpSync|copyFile|copyFileSync",
    actions.link: "fs.symlink *.symlinkSync",
    actions.change_permissions: "fs.chmod|chown *.chmodSync|chownSync Deno.chmod|chown",
    actions.change_folder: "process.chdir Deno.chdir",
    actions.shell: "child_process.exec shell.exec exec *.execSync $ Bun.$ bun.$ zx.$",
    actions.spawn: "child_process.spawn spawn *.spawnSync|execFile|execFileSync|execa Deno.run|Command Bun.spawn",
    actions.evaluate: "eval Function vm.runInThisContext|runInNewContext",
    results.first: "String util.promisify promisify path.normalize *.realpathSync|fileURLToPath",
    results.module: "require import *.require|getBuiltinModule",
    results.environment: "Deno.env.get",
    results.home: "*.homedir",
    results.working_folder: "process.cwd Deno.cwd",
    results.temporary_folder: "*.tmpdir",
    results.temporary_file: "*.mkdtemp|mkdtempSync|makeTempDir|makeTempDirSync",
    results.path: "path.join|resolve join resolve",
    results.parent: "path.dirname dirname",
    results.glob: "glob.sync *.globSync",
    results.names_in_folder: "*.readdir|readdirSync",
    results.iterate: "list.forEach|map|filter *.then",
    results.download: "fetch https.get http.get axios.get",
    results.decode: "atob Buffer.from",
    stores.query: "*.query|exec|execute|run|prepare|raw|$executeRawUnsafe",
    stores.drop: "*.drop|dropDatabase|dropCollection",
    stores.drop_object: "*.dropIndex|dropIndexes|dropUser|dropAllUsers|dropRole|dropAllRoles",
    stores.delete_matching: "*.deleteMany|remove",
    stores.update_matching: "*.updateMany",
    stores.mongo_command: "*.runCommand|adminCommand",
    stores.shut_down: "*.shutdownServer",
}

_PERL: dict[Action, str] = {
    actions.delete_each: "unlink rmdir CORE.unlink",
    actions.delete_tree: "*.rmtree|remove_tree",
    actions.overwrite: "truncate write_file Path.spew",
    actions.create: "mkdir *.make_path|mkpath",
    actions.open_in_perl: "open",
    actions.move: "rename move File.Copy.move",
    actions.copy: "copy File.Copy.copy",
    actions.link: "symlink link",
    actions.change_permissions: "chmod chown",
    actions.change_folder: "chdir",
    actions.spawn: "system exec readpipe CORE.system|exec",
    actions.evaluate: "eval",
    results.temporary_file: "tempdir",
    results.parent: "dirname",
    results.path: "path File.Spec.catfile|catdir",
    results.glob: "glob",
    results.names_in_folder: "readdir",
    results.walk: "find finddepth File.Find.find",
    results.fill: "sprintf",
    results.download: "get LWP.Simple.get",
    results.decode: "pack *.decode_base64",
    stores.query: "*.do",
}

_RUBY: dict[Action, str] = {
    actions.delete_each: "File.delete|unlink Dir.rmdir|delete|unlink Path.delete|unlink|rmdir",
    actions.delete: "FileUtils.rm|rm_f|rmdir|remove|remove_file|safe_unlink rm rm_f",
    actions.delete_tree: "*.rm_r|rm_rf|rmtree|remove_dir|remove_entry|remove_entry_secure",
    actions.overwrite: "File.write|binwrite|truncate IO.write|binwrite Path.write",
    actions.create: "Dir.mkdir FileUtils.mkdir|mkdir_p|touch",
    actions.read: "File.read|readlines IO.read Path.read",
    actions.open_file: "open File.open|new URI.open Path.open",
    actions.move: "File.rename FileUtils.mv|move",
    actions.copy: "FileUtils.cp|cp_r|copy",
    actions.link: "File.symlink FileUtils.ln_s",
    actions.change_permissions: "File.chmod|chown FileUtils.chmod|chown|chmod_R|chown_R",
    actions.change_folder: "Dir.chdir FileUtils.cd",
    actions.shell: "IO.popen",
    actions.spawn: (
        "system exec spawn Kernel.system|exec|spawn Process.spawn|exec PTY.spawn "
        "Open3.capture2|capture2e|capture3|popen2|popen2e|popen3"
    ),
    actions.evaluate: "eval Kernel.eval",
    results.environment: "ENV.fetch",
    results.home: "Dir.home",
    results.working_folder: "Dir.pwd|getwd",
    results.temporary_folder: "Dir.tmpdir",
    results.temporary_file: "Dir.mktmpdir",
    results.expanded_path: "File.expand_path Path.expand_path",
    results.path: "File.join Pathname Pathname.new Path.join",
    results.parent: "File.dirname Path.parent",
    results.glob: "Dir.glob Dir.[] Path.glob",
    results.names_in_folder: "Dir.entries|children|each_child|foreach",
    results.walk: "Find.find",
    results.iterate: "list.each|map|select|reject",
    results.download: "Net.HTTP.get",
    results.decode: "Base64.decode64|strict_decode64",
    stores.query: "*.execute|query|exec",
    stores.delete_records: "*.delete_all|destroy_all",
    stores.drop_tables: "*.drop_table",
}

_PHP: dict[Action, str] = {
    actions.delete: "unlink rmdir",
    actions.delete_tree: "*.deleteDirectory",
    actions.overwrite: "file_put_contents",
    actions.create: "mkdir touch",
    actions.read: "file_get_contents file readfile",
    actions.open_file: "fopen",
    actions.move: "rename",
    actions.copy: "copy",
    actions.link: "symlink link",
    actions.change_permissions: "chmod chown",
    actions.change_folder: "chdir",
    actions.shell: "system exec shell_exec passthru popen proc_open",
    actions.spawn: "pcntl_exec",
    actions.evaluate: "eval",
    results.first: "realpath escapeshellarg",
    results.environment: "getenv",
    results.working_folder: "getcwd",
    results.temporary_folder: "sys_get_temp_dir",
    results.temporary_file: "tempnam",
    results.parent: "dirname",
    results.glob: "glob",
    results.names_in_folder: "scandir",
    results.apply: "array_map",
    results.join: "implode",
    results.fill: "sprintf",
    results.decode: "base64_decode gzinflate hex2bin str_rot13",
    stores.query: "*.query|exec|statement|unprepared",
    stores.delete_records: "*.truncate *.query.delete",
    stores.drop_tables: "Schema.drop|dropIfExists|dropAllTables",
}

_LUA: dict[Action, str] = {
    actions.delete: "os.remove",
    actions.open_file: "io.open",
    actions.move: "os.rename",
    actions.shell: "os.execute io.popen",
    results.environment: "os.getenv",
}

_R: dict[Action, str] = {
    actions.delete: "unlink",
    actions.delete_each: "file.remove",
    actions.move: "file.rename",
    actions.shell: "system",
    results.environment: "Sys.getenv",
    results.path: "file.path",
}

_LIBRARIES: dict[str, dict[Action, str]] = {
    "python": _PYTHON,
    "js": _JAVASCRIPT,
    "perl": _PERL,
    "ruby": _RUBY,
    "php": _PHP,
    "lua": _LUA,
    "r": _R,
    "applescript": {actions.shell: "script"},  # do shell script "…"
}
_indexes: dict[str, dict[str, Action]] = {}


def functions(language: str) -> dict[str, Action]:
    if language not in _indexes:
        entries = [*_SHARED.items(), *_LIBRARIES[language].items()]
        _indexes[language] = {name: action for action, written in entries for name in _spelled_out(written)}
    return _indexes[language]


def _spelled_out(written: str) -> list[str]:
    groups = (group.rpartition(".") for group in written.split())
    return [owner + dot + name for owner, dot, names in groups for name in names.split("|")]
