-- Undo store, format 3. Paths are BLOBs, since a file's name need not be UTF-8. Nodes are JSON arrays.

CREATE TABLE state (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO state VALUES ('file bytes', 0), ('instance', hex(randomblob(8)));

-- Copies. A large one is a file below objects/, and has no data here.
CREATE TABLE copies (content TEXT NOT NULL UNIQUE, size INTEGER NOT NULL, file_bytes INTEGER NOT NULL, data BLOB);
CREATE INDEX copies_by_size ON copies (size, content);
CREATE TRIGGER copy_added AFTER INSERT ON copies WHEN new.file_bytes BEGIN
    UPDATE state SET value = value + new.file_bytes WHERE key = 'file bytes';
END;
CREATE TRIGGER copy_removed AFTER DELETE ON copies WHEN old.file_bytes BEGIN
    UPDATE state SET value = value - old.file_bytes WHERE key = 'file bytes';
END;
CREATE TABLE promised (content TEXT PRIMARY KEY, size INTEGER NOT NULL, until INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE wanted_blobs (content TEXT PRIMARY KEY, git_folder BLOB NOT NULL) WITHOUT ROWID;

-- Checkpoints. A folder's `mark` is its stat signature, and the table `held` lists the copies that each relies on.
CREATE TABLE workspaces (
    number INTEGER PRIMARY KEY AUTOINCREMENT, root BLOB NOT NULL UNIQUE, inode TEXT NOT NULL, born INTEGER NOT NULL,
    used_by_agent INTEGER NOT NULL, used INTEGER NOT NULL, excluded TEXT NOT NULL, notes TEXT NOT NULL
);
CREATE TABLE folders (
    version INTEGER PRIMARY KEY AUTOINCREMENT, workspace INTEGER NOT NULL, path BLOB NOT NULL, mark TEXT NOT NULL,
    digest INTEGER NOT NULL, held INTEGER NOT NULL, changed INTEGER NOT NULL, names BLOB NOT NULL, nodes BLOB NOT NULL,
    UNIQUE (workspace, path)
);
CREATE TABLE held (
    workspace INTEGER, folder BLOB, content TEXT, PRIMARY KEY (workspace, folder, content)
) WITHOUT ROWID;
CREATE INDEX held_by_content ON held (content);
CREATE TABLE git_folders (workspace INTEGER, path BLOB, refs TEXT NOT NULL, UNIQUE (workspace, path));

-- The journal. Rows are added, expire, and follow their project's folder when it is renamed. `until` is only an index.
-- In `lines`, `facts` holds the fields of `LineInfo` and `names` the line's path actions, both as JSON.
CREATE TABLE lines (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, workspace INTEGER, conversation TEXT NOT NULL,
    began INTEGER NOT NULL, until INTEGER NOT NULL, facts TEXT NOT NULL, names TEXT NOT NULL
);
CREATE INDEX lines_by_time ON lines (until, began);
CREATE INDEX lines_by_conversation ON lines (conversation);
CREATE TABLE events (line TEXT NOT NULL, kind TEXT NOT NULL, moment INTEGER NOT NULL, detail TEXT NOT NULL);
CREATE INDEX events_by_line ON events (line);
CREATE INDEX events_that_revert ON events (kind) WHERE kind = 'reverted';
CREATE TABLE messages (
    source TEXT, session TEXT, turn TEXT, text TEXT, cwd BLOB, moment INTEGER, time INTEGER,
    UNIQUE (source, session, turn)
);
CREATE TABLE batches (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, root BLOB NOT NULL, holder BLOB NOT NULL,
    earliest INTEGER NOT NULL, latest INTEGER NOT NULL, time INTEGER NOT NULL, owner TEXT NOT NULL,
    workspace INTEGER, is_scan INTEGER NOT NULL, is_of_agent INTEGER NOT NULL, recorded INTEGER NOT NULL
);
CREATE INDEX batches_by_time ON batches (latest, earliest);
CREATE INDEX batches_by_recording ON batches (recorded);
CREATE TABLE changes (
    batch INTEGER NOT NULL, path BLOB NOT NULL, before TEXT, after TEXT, earliest INTEGER NOT NULL,
    latest INTEGER NOT NULL, traits INTEGER NOT NULL, unit BLOB NOT NULL, is_loss INTEGER NOT NULL,
    old_content TEXT, new_content TEXT
);
CREATE INDEX changes_by_batch ON changes (batch, is_loss);
CREATE INDEX changes_by_path ON changes (path, batch);
CREATE INDEX changes_by_old_content ON changes (old_content, is_loss) WHERE old_content IS NOT NULL;
CREATE INDEX changes_by_new_content ON changes (new_content) WHERE new_content IS NOT NULL;

-- Lines whose changes may not all be recorded yet, and what was last seen at the paths that are watched for them.
CREATE TABLE pending (line TEXT PRIMARY KEY, author TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE watches (line TEXT PRIMARY KEY, seen INTEGER NOT NULL, skew INTEGER NOT NULL, nodes TEXT NOT NULL);
CREATE TABLE watched (line TEXT, content TEXT, PRIMARY KEY (line, content)) WITHOUT ROWID;
CREATE INDEX watched_by_content ON watched (content);
