"""The format of `store.db`. Append a script to change it; never edit a released one."""

MIGRATIONS = (
    """
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL UNIQUE,      -- the handle without "ctx:", and the file's name
        label TEXT NOT NULL,
        origin TEXT,                    -- the file whose text this is, if any
        created REAL NOT NULL,
        size INTEGER NOT NULL,
        disk INTEGER NOT NULL,
        lines INTEGER NOT NULL,
        encoding TEXT,                  -- of the lines that are not UTF-8
        expired INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX live_entries ON entries (created, disk) WHERE NOT expired;
    CREATE TABLE shortened_calls (
        session TEXT NOT NULL,
        agent TEXT NOT NULL,
        call INTEGER NOT NULL,          -- a hash of the tool and its input
        created REAL NOT NULL,
        PRIMARY KEY (session, agent, call)
    ) WITHOUT ROWID;
    CREATE TABLE running_commands (
        call_id TEXT PRIMARY KEY,
        session TEXT NOT NULL,
        agent TEXT NOT NULL,
        command INTEGER NOT NULL,       -- a hash of the command line
        sieve INTEGER NOT NULL,         -- may its output be shortened?
        created REAL NOT NULL,
        handle TEXT                     -- set once the exit trap has rewritten its output
    ) WITHOUT ROWID
    """,
)

INSERT_ENTRY = (
    "INSERT OR REPLACE INTO entries (name, label, origin, created, size, disk, lines, encoding) "
    "VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
)
