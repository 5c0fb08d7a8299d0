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
    CREATE TABLE results (              -- what agents were shown, in order
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        session TEXT NOT NULL,
        agent TEXT NOT NULL,
        created REAL NOT NULL,
        source TEXT NOT NULL,
        call INTEGER NOT NULL,          -- a hash of the tool and its input
        baseline INTEGER NOT NULL,
        size INTEGER NOT NULL,
        how INTEGER NOT NULL,           -- in which way it was shortened
        handle TEXT,
        edits INTEGER NOT NULL,         -- did the call change files?
        fetched INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX agent_results ON results (session, agent);
    CREATE INDEX handle_results ON results (handle) WHERE handle IS NOT NULL;
    CREATE TABLE marks (                -- hashes of what a result held
        result INTEGER NOT NULL,
        kind INTEGER NOT NULL,
        file INTEGER NOT NULL,          -- a hash of the file's path, or 0
        first INTEGER NOT NULL,         -- the number of the first line
        numbers BLOB NOT NULL           -- unsigned 32-bit integers
    );
    CREATE INDEX result_marks ON marks (result);
    CREATE INDEX file_marks ON marks (file);
    CREATE TABLE accounts (             -- never expires
        session TEXT NOT NULL,
        day TEXT NOT NULL,
        source TEXT NOT NULL,
        calls INTEGER NOT NULL,
        shortened INTEGER NOT NULL,
        baseline INTEGER NOT NULL,
        shown INTEGER NOT NULL,
        updated REAL NOT NULL,
        PRIMARY KEY (session, day, source)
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
    """
    ALTER TABLE entries ADD COLUMN key INTEGER;
    ALTER TABLE entries ADD COLUMN stamp TEXT;
    ALTER TABLE entries ADD COLUMN folder INTEGER;
    CREATE INDEX keyed_entries ON entries (key) WHERE key IS NOT NULL;
    CREATE TABLE folders (              -- or single files, whose entries are kept fresh by their stamps
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        label TEXT NOT NULL UNIQUE,
        path TEXT NOT NULL,
        selection TEXT NOT NULL,        -- JSON
        created REAL NOT NULL
    )
    """,
    """
    CREATE TABLE events (               -- what was said and done, with secrets masked
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        host TEXT NOT NULL,
        session TEXT NOT NULL,
        agent TEXT NOT NULL,
        created REAL NOT NULL,
        kind TEXT NOT NULL,             -- memory/log.py says what the other columns hold for each
        subject TEXT NOT NULL,
        text TEXT NOT NULL,
        status TEXT NOT NULL,
        handle TEXT NOT NULL,
        place TEXT NOT NULL
    );
    CREATE INDEX session_events ON events (session, created);
    ALTER TABLE running_commands ADD COLUMN cwd TEXT
    """,
    """
    ALTER TABLE entries ADD COLUMN pinned INTEGER NOT NULL DEFAULT 0;
    DROP INDEX live_entries;
    CREATE INDEX live_entries ON entries (pinned, created, disk) WHERE NOT expired;
    CREATE TABLE pins (
        session TEXT NOT NULL,
        name TEXT NOT NULL,
        PRIMARY KEY (name, session)
    ) WITHOUT ROWID;
    CREATE TABLE pinning_conversations (
        session TEXT PRIMARY KEY,
        transcript TEXT NOT NULL,       -- the host's file, if it keeps one
        updated REAL NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE replacements (         -- for hosts that keep the originals of what a sweep has retired
        session TEXT NOT NULL,
        agent TEXT NOT NULL,
        id TEXT NOT NULL,               -- of a call, or of a block of thinking
        replacement TEXT NOT NULL,      -- JSON
        PRIMARY KEY (session, agent, id)
    ) WITHOUT ROWID;
    CREATE TABLE unreported_sweeps (session TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE file_calls (           -- how a file was when a call read or wrote it
        session TEXT NOT NULL,
        call_id TEXT NOT NULL,
        created REAL NOT NULL,
        path TEXT NOT NULL,
        stamp TEXT NOT NULL,
        PRIMARY KEY (session, call_id)
    ) WITHOUT ROWID
    """,
    "CREATE INDEX events_by_kind ON events (session, kind, created)",
    """
    CREATE TABLE shown_texts (          -- what ctx has put before a model, with secrets masked
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        session TEXT NOT NULL,
        agent TEXT NOT NULL,
        created REAL NOT NULL,
        kind TEXT NOT NULL,
        baseline INTEGER NOT NULL,      -- the bytes that it stands in place of
        size INTEGER NOT NULL,
        label TEXT NOT NULL,
        origin TEXT NOT NULL,           -- the file or folder that it quotes, if any
        text TEXT NOT NULL
    )
    """,
)

INSERT_ENTRY = (
    "INSERT OR REPLACE INTO entries (name, label, origin, created, size, disk, lines, encoding, key) "
    "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
)
