"""Maps the library functions of each language to their handlers.

`a.b|c` stands for `a.b` and `a.c`, and `*.name` for that name on any object. The methods of a text, a list and a path
object are listed under `str`, `list` and `Path`, whatever the language.
"""

from functools import cache

from shellhook.effects.languages.library import changes, databases, results
from shellhook.effects.languages.runtime import Handler

_SHARED: dict[Handler, str] = {
    results.first_argument: "str.strip|trim|chomp|to_s|toString|encode|decode|name|path Path.to_s|path",
    results.split: "str.split",
    results.join: "str.join list.join",
    databases.flush: "*.flushall|flushdb|flushAll|flushDb",
}

_PYTHON: dict[Handler, str] = {
    changes.delete: "os.remove|unlink|rmdir|removedirs Path.unlink|rmdir",
    changes.delete_unknown_object: "*.unlink",
    changes.delete_tree: "*.rmtree|remove_tree",
    changes.overwrite: "os.truncate Path.write_text|write_bytes",
    changes.create: "os.mkdir|makedirs Path.mkdir|touch",
    changes.read: "Path.read_text|read_bytes",
    changes.open_file: "open io.open os.open codecs.open gzip.open builtins.open Path.open",
    changes.move: "os.rename|renames|replace shutil.move Path.rename|replace",
    changes.copy: "shutil.copy|copy2|copyfile|copytree",
    changes.link: "os.symlink|link",
    changes.change_permissions: "os.chmod|chown|lchown shutil.chown Path.chmod",
    changes.change_folder: "os.chdir",
    changes.shell: (
        "os.system|popen posix.system subprocess.run|call|check_call|check_output|Popen|getoutput|getstatusoutput "
        "commands.getoutput|getstatusoutput pty.spawn pexpect.run|spawn asyncio.create_subprocess_shell"
    ),
    changes.spawn: "asyncio.create_subprocess_exec",
    changes.replace_process: "os.execv|execvp|execve|execvpe|execl|execlp|spawnv|spawnvp|spawnl|spawnlp|posix_spawn",
    changes.send: "requests.post|put|patch|delete httpx.post|put|patch|delete",
    changes.redirect_to_socket: "os.dup2",
    results.standard_input: "input",
    changes.evaluate: "exec eval builtins.exec|eval",
    results.first_argument: (
        "str list tuple set iter sorted reversed compile os.fspath os.path.abspath|realpath|normpath shlex.split|quote "
        "Path.resolve|absolute|as_posix sqlalchemy.text textwrap.dedent tqdm.tqdm"
    ),
    results.second_argument: "filter",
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
    results.declare_argument: "*.add_argument|add_subparsers",
    results.parse_arguments: "*.parse_args",
    results.glob: "glob.glob|iglob Path.glob|rglob",
    results.names_in_folder: "os.listdir",
    results.paths_in_folder: "os.scandir Path.iterdir",
    results.walk: "os.walk Path.walk",
    results.map_function: "map",
    results.format_text: "str.format|__mod__",
    results.download: "*.urlopen requests.get httpx.get",
    results.decode: "*.b64decode|b32decode|b85decode|urlsafe_b64decode|unhexlify|fromhex|decompress codecs.decode",
    databases.query: "*.execute|executescript|exec_driver_sql",
    databases.drop: "*.drop|drop_database|drop_collection",
    databases.delete_matching: "*.delete_many",
    databases.update_matching: "*.update_many",
    databases.delete_records: "*.objects.all.delete *.query.delete",
    databases.drop_tables: "*.drop_all",
}

_JAVASCRIPT: dict[Handler, str] = {
    changes.delete: "*.rm|rmdir|unlink|rmSync|rmdirSync|unlinkSync Deno.remove|removeSync",
    changes.delete_tree: "fs.remove|removeSync|emptyDir *.emptyDirSync|rimraf|rimrafSync rimraf.sync",
    changes.overwrite: (
        "fs.truncate|outputFile *.writeFile|writeFileSync|truncateSync|createWriteStream "
        "Deno.writeTextFile|writeTextFileSync|truncate Bun.write"
    ),
    changes.append: "*.appendFile|appendFileSync",
    changes.create: "fs.mkdir *.mkdirSync Deno.mkdir",
    changes.read: "*.readFile|readFileSync Deno.readTextFile|readTextFileSync",
    changes.open_file: "fs.open *.openSync",
    changes.move: "fs.rename|move|moveSync *.renameSync Deno.rename",
    changes.copy: "fs.cp|copy|copySync *.cpSync|copyFile|copyFileSync",
    changes.link: "fs.symlink *.symlinkSync",
    changes.change_permissions: "fs.chmod|chown *.chmodSync|chownSync Deno.chmod|chown",
    changes.change_folder: "process.chdir Deno.chdir",
    changes.shell: "child_process.exec shell.exec exec *.execSync $ Bun.$ bun.$ zx.$",
    changes.spawn: "child_process.spawn spawn *.spawnSync|execFile|execFileSync|execa Deno.run|Command Bun.spawn",
    changes.evaluate: "eval Function vm.runInThisContext|runInNewContext",
    results.first_argument: "String util.promisify promisify path.normalize *.realpathSync|fileURLToPath",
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
    databases.query: "*.query|exec|execute|run|prepare|raw|$executeRawUnsafe",
    databases.drop: "*.drop|dropDatabase|dropCollection",
    databases.drop_object: "*.dropIndex|dropIndexes|dropUser|dropAllUsers|dropRole|dropAllRoles",
    databases.delete_matching: "*.deleteMany|remove",
    databases.update_matching: "*.updateMany",
    databases.mongo_command: "*.runCommand|adminCommand",
    databases.shut_down: "*.shutdownServer",
}

_PERL: dict[Handler, str] = {
    changes.delete_each: "unlink rmdir CORE.unlink",
    changes.delete_tree: "*.rmtree|remove_tree",
    changes.overwrite: "truncate write_file Path.spew",
    changes.create: "mkdir *.make_path|mkpath",
    changes.open_in_perl: "open",
    changes.move: "rename move File.Copy.move",
    changes.copy: "copy File.Copy.copy",
    changes.link: "symlink link",
    changes.change_permissions: "chmod chown",
    changes.change_folder: "chdir",
    changes.spawn: "system exec readpipe CORE.system|exec",
    changes.evaluate: "eval",
    results.temporary_file: "tempdir",
    results.parent: "dirname",
    results.path: "path File.Spec.catfile|catdir",
    results.glob: "glob",
    results.names_in_folder: "readdir",
    results.walk: "find finddepth File.Find.find",
    results.format_text: "sprintf",
    results.download: "get LWP.Simple.get",
    results.decode: "pack *.decode_base64",
    databases.query: "*.do",
}

_RUBY: dict[Handler, str] = {
    changes.delete_each: "File.delete|unlink Dir.rmdir|delete|unlink Path.delete|unlink|rmdir",
    changes.delete: "FileUtils.rm|rm_f|rmdir|remove|remove_file|safe_unlink rm rm_f",
    changes.delete_tree: "*.rm_r|rm_rf|rmtree|remove_dir|remove_entry|remove_entry_secure",
    changes.overwrite: "File.write|binwrite|truncate IO.write|binwrite Path.write",
    changes.create: "Dir.mkdir FileUtils.mkdir|mkdir_p|touch",
    changes.read: "File.read|readlines IO.read Path.read",
    changes.open_file: "open File.open|new URI.open Path.open",
    changes.move: "File.rename FileUtils.mv|move",
    changes.copy: "FileUtils.cp|cp_r|copy",
    changes.link: "File.symlink FileUtils.ln_s",
    changes.change_permissions: "File.chmod|chown FileUtils.chmod|chown|chmod_R|chown_R",
    changes.change_folder: "Dir.chdir FileUtils.cd",
    changes.shell: "IO.popen",
    changes.spawn: (
        "system exec spawn Kernel.system|exec|spawn Process.spawn|exec PTY.spawn "
        "Open3.capture2|capture2e|capture3|popen2|popen2e|popen3"
    ),
    changes.evaluate: "eval Kernel.eval",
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
    databases.query: "*.execute|query|exec",
    databases.delete_records: "*.delete_all|destroy_all",
    databases.drop_tables: "*.drop_table",
}

_PHP: dict[Handler, str] = {
    changes.delete: "unlink rmdir",
    changes.delete_tree: "*.deleteDirectory",
    changes.overwrite: "file_put_contents",
    changes.create: "mkdir touch",
    changes.read: "file_get_contents file readfile",
    changes.open_file: "fopen",
    changes.move: "rename",
    changes.copy: "copy",
    changes.link: "symlink link",
    changes.change_permissions: "chmod chown",
    changes.change_folder: "chdir",
    changes.shell: "system exec shell_exec passthru popen proc_open",
    changes.spawn: "pcntl_exec",
    changes.evaluate: "eval",
    results.first_argument: "realpath escapeshellarg",
    results.environment: "getenv",
    results.working_folder: "getcwd",
    results.temporary_folder: "sys_get_temp_dir",
    results.temporary_file: "tempnam",
    results.parent: "dirname",
    results.glob: "glob",
    results.names_in_folder: "scandir",
    results.map_function: "array_map",
    results.join: "implode",
    results.format_text: "sprintf",
    results.decode: "base64_decode gzinflate hex2bin str_rot13",
    databases.query: "*.query|exec|statement|unprepared",
    databases.delete_records: "*.truncate *.query.delete",
    databases.drop_tables: "Schema.drop|dropIfExists|dropAllTables",
}

_LUA: dict[Handler, str] = {
    changes.delete: "os.remove",
    changes.open_file: "io.open",
    changes.move: "os.rename",
    changes.shell: "os.execute io.popen",
    results.environment: "os.getenv",
}

_R: dict[Handler, str] = {
    changes.delete: "unlink",
    changes.delete_each: "file.remove",
    changes.move: "file.rename",
    changes.shell: "system",
    results.environment: "Sys.getenv",
    results.path: "file.path",
}

_LIBRARIES: dict[str, dict[Handler, str]] = {
    "python": _PYTHON,
    "js": _JAVASCRIPT,
    "perl": _PERL,
    "ruby": _RUBY,
    "php": _PHP,
    "lua": _LUA,
    "r": _R,
    "applescript": {changes.shell: "script"},  # do shell script "…"
}


@cache
def handlers_for(language: str) -> dict[str, Handler]:
    """Return the handler of each function of a language, by its dotted name."""
    entries = [*_SHARED.items(), *_LIBRARIES[language].items()]
    return {name: handler for handler, written in entries for name in _spelled_out(written)}


def _spelled_out(written: str) -> list[str]:
    groups = (group.rpartition(".") for group in written.split())
    return [owner + dot + name for owner, dot, names in groups for name in names.split("|")]
