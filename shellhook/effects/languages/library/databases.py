"""Handles the library functions that reach a database: SQL drivers, MongoDB, Redis and object mappers."""

from shellhook.effects.languages import sql
from shellhook.effects.languages.runtime import FunctionCall, Runtime

_MONGO_COMMANDS = {
    "dropDatabase": "mongo.drop",
    "drop": "mongo.drop",
    "shutdown": "database.shutdown",
    **dict.fromkeys(("dropIndexes", "dropUser", "dropRole", "dropAllUsersFromDatabase"), "mongo.drop-object"),
}


def _owner(call: FunctionCall) -> str:
    return call.function.dotted.rpartition(".")[0].removesuffix("()")


def query(runtime: Runtime, call: FunctionCall) -> None:
    statement = call.argument(0)
    if isinstance(statement, str) and call.function.receiver is None and not runtime.uses_memory_database:
        sql.judge(runtime.run, statement, "standard")


def drop(runtime: Runtime, call: FunctionCall) -> None:
    """Handle MongoDB's `drop`. Data frames and iterators have a `drop` too, but theirs takes arguments."""
    if not call.function.dotted.endswith(".drop") or not (call.arguments or call.options):
        runtime.run.emit("mongo.drop", " ".join(runtime.words(call.arguments)) or _owner(call))


def drop_object(runtime: Runtime, call: FunctionCall) -> None:
    runtime.run.emit("mongo.drop-object", " ".join(runtime.words(call.arguments)) or _owner(call))


def delete_matching(runtime: Runtime, call: FunctionCall) -> None:
    needs_filter = call.function.dotted.endswith(".remove") and not call.function.dotted.startswith("db.")
    if call.arguments[:1] == [{}] or not (call.arguments or call.options or needs_filter):
        runtime.run.emit("mongo.delete-all", _owner(call))


def update_matching(runtime: Runtime, call: FunctionCall) -> None:
    if call.arguments[:1] == [{}]:
        runtime.run.emit("mongo.update-all", _owner(call))


def mongo_command(runtime: Runtime, call: FunctionCall) -> None:
    names = [*call.options, *runtime.words(call.arguments)]
    if names and names[0] in _MONGO_COMMANDS:
        runtime.run.emit(_MONGO_COMMANDS[names[0]], _owner(call))


def shut_down(runtime: Runtime, call: FunctionCall) -> None:
    runtime.run.emit("database.shutdown")


def flush(runtime: Runtime, call: FunctionCall) -> None:
    runtime.run.emit("redis.flush")


def delete_records(runtime: Runtime, call: FunctionCall) -> None:
    """Handle `User.delete_all` and its like. After `where`, or on an association, only some records go."""
    model, *steps = call.function.dotted.split(".")
    takes_all = model[:1].isupper() and {"objects", "all", "unscoped", "query"}.issuperset(steps[:-1])
    if takes_all and not runtime.uses_memory_database:
        runtime.run.emit("sql.delete-all", model)


def drop_tables(runtime: Runtime, call: FunctionCall) -> None:
    if not runtime.uses_memory_database:
        runtime.run.emit("sql.drop", " ".join(runtime.words(call.arguments[:1])) or _owner(call))
