//! These rows describe the clients of database servers, and the tools that migrate their schemas.

use crate::catalog::row::*;

#[rustfmt::skip]
pub const ROWS: &[Program] = &[
    Program {
        names: &["mysql"],
        destroys: &[statements("", Language::Sql)],
        output: Output::Data,
        footprint: &Footprint {
            secret_files: &["~/.my.cnf", "~/.mylogin.cnf"],
            ..Footprint::NONE
        },
        ..PLAIN
    },
    Program {
        names: &["mariadb", "pgcli", "mycli", "usql", "sqlcmd", "cqlsh", "cockroach", "clickhouse",
            "clickhouse-client", "snowsql"],
        destroys: &[statements("", Language::Sql)],
        ..PLAIN
    },
    Program {
        names: &["mongosh"],
        destroys: &[statements("", Language::Mongo)],
        output: Output::Data,
        ..PLAIN
    },
    Program { names: &["mongo"], destroys: &[statements("", Language::Mongo)], ..PLAIN },
    Program {
        names: &["redis-cli"],
        destroys: &[
            database("flushall|flushdb"),
            statements("", Language::Redis).unless("get set del exists type help command acl"),
        ],
        output: Output::Data,
        ..PLAIN
    },
    Program {
        names: &["valkey-cli", "keydb-cli"],
        destroys: &[database("flushall|flushdb")],
        ..PLAIN
    },
    Program {
        names: &["dropdb", "pg_dropcluster"],
        destroys: &[database("").unless("--version -V")],
        ..PLAIN
    },
    Program {
        names: &["pg_restore"],
        destroys: &[database("").with("-c --clean").unless("-f --file -l --list")],
        ..PLAIN
    },
    Program { names: &["mongorestore"], destroys: &[database("").with("--drop")], ..PLAIN },
    Program { names: &["mysqladmin", "mariadb-admin"], destroys: &[database("drop")], ..PLAIN },
    Program {
        names: &["bq"],
        destroys: &[database("rm"), statements("query", Language::Sql).unless("--dry_run")],
        ..PLAIN
    },
    Program {
        names: &["turso"],
        destroys: &[database("db destroy"), statements("db shell", Language::Sql)],
        ..PLAIN
    },
    Program {
        names: &["supabase"],
        destroys: &[
            database("db reset"),
            database("stop").with("--no-backup"),
            resource("projects|branches delete"),
        ],
        ..PLAIN
    },
    // These are the tools of PHP.
    Program {
        names: &["artisan"],
        destroys: &[database("migrate:fresh|migrate:refresh|migrate:reset|db:wipe")],
        ..PLAIN
    },
    Program { names: &["sail", "ddev", "lando", "symfony"], destroys: &[by_tool("")], ..PLAIN },
    Program {
        names: &["console"],
        destroys: &[
            database("doctrine:database:drop|doctrine:schema:drop|d:d:d|d:s:d").with("-f --force"),
            database("doctrine:fixtures:load|d:f:l").unless("--append"),
        ],
        ..PLAIN
    },
    Program {
        names: &["wp"],
        destroys: &[
            database("db reset|drop|clean"),
            database("site empty"),
            statements("db query", Language::Sql),
        ],
        ..PLAIN
    },
    Program {
        names: &["drush"],
        destroys: &[database("sql:drop|sql-drop|site:install|site-install|si")],
        ..PLAIN
    },
    // These are the tools of Ruby.
    Program {
        names: &["rails", "rake"],
        destroys: &[
            database("** db:drop*|db:reset*|db:purge*|db:migrate:reset|db:truncate_all|\
                db:schema:load*|db:structure:load|db:seed:replant")
                .unless("-n -T -D"),
        ],
        ..PLAIN
    },
    // These are the tools of Python.
    Program {
        names: &["manage.py", "django-admin", "django"],
        destroys: &[
            database("flush|reset_db|reset_schema"),
            database("migrate * zero").unless("--plan --fake"),
        ],
        ..PLAIN
    },
    Program {
        names: &["alembic"],
        destroys: &[database("downgrade base").unless("--sql")],
        ..PLAIN
    },
    Program {
        names: &["flask"],
        destroys: &[database("db downgrade base").unless("--sql")],
        ..PLAIN
    },
    Program { names: &["airflow"], destroys: &[database("db reset")], ..PLAIN },
    // These are the tools of JavaScript.
    Program {
        names: &["prisma"],
        destroys: &[
            database("migrate reset"),
            database("db push").with("--force-reset --accept-data-loss"),
            statements("db execute", Language::Sql),
        ],
        ..PLAIN
    },
    Program {
        names: &["drizzle-kit"],
        destroys: &[database("push|push:*").with("--force")],
        ..PLAIN
    },
    Program {
        names: &["sequelize", "sequelize-cli"],
        destroys: &[database("db:drop|db:migrate:undo:all")],
        ..PLAIN
    },
    Program {
        names: &["typeorm", "typeorm-ts-node-commonjs", "typeorm-ts-node-esm"],
        destroys: &[database("schema:drop"), statements("query", Language::Sql)],
        ..PLAIN
    },
    Program { names: &["knex"], destroys: &[database("migrate:rollback").with("--all")], ..PLAIN },
    Program {
        names: &["mikro-orm"],
        destroys: &[
            database("schema:drop|schema:fresh").with("-r --run"),
            database("migration:fresh"),
        ],
        ..PLAIN
    },
    Program {
        names: &["ace"],
        destroys: &[
            database("migration:fresh|migration:refresh|migration:reset|db:wipe|db:truncate"),
        ],
        ..PLAIN
    },
    // These are the tools of the JVM, .NET, Go, Rust and Elixir.
    Program { names: &["flyway"], destroys: &[database("** clean")], ..PLAIN },
    Program { names: &["liquibase"], destroys: &[database("drop-all|dropAll")], ..PLAIN },
    Program {
        names: &["dotnet-ef"],
        destroys: &[database("database drop"), database("database update 0")],
        ..PLAIN
    },
    Program {
        names: &["migrate"],
        destroys: &[database("drop"), database("down").with("-all --all")],
        ..PLAIN
    },
    Program {
        names: &["goose"],
        destroys: &[database("** reset"), database("** down-to 0")],
        ..PLAIN
    },
    Program { names: &["dbmate"], destroys: &[database("drop")], ..PLAIN },
    Program {
        names: &["atlas"],
        destroys: &[database("schema clean"), resource("clusters|cluster delete")],
        ..PLAIN
    },
    Program {
        names: &["sqlx", "diesel"],
        destroys: &[
            database("database|db drop|reset"),
            database("migration revert|redo").with("-a --all"),
        ],
        ..PLAIN
    },
    Program {
        names: &["sea-orm-cli"],
        destroys: &[database("migrate fresh|refresh|reset")],
        ..PLAIN
    },
    Program {
        names: &["mix"],
        destroys: &[
            database("** ecto.drop|ecto.reset|ash.reset").unless("help"),
            database("** ecto.rollback").with("--all"),
        ],
        ..PLAIN
    },
];
