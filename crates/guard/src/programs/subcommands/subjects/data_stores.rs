//! The administration programs of databases, queues and backups.

use crate::effect::Act::DestroyData;
use crate::programs::subcommands::command_line::Word::{Is, Skip};
use crate::programs::subcommands::table::{Entry, does, flag, one_of, programs};
use crate::rule::Rule;

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[];

pub(super) const TOOLS: &[Entry] = &[
    programs(&["dropdb", "pg_dropcluster", "pg_resetwal"], |tool| {
        tool.named_by_operands()
            .place_options(["-h", "--host"])
            .value_options(["-U", "--username", "-p", "--port"])
            .place_variables(["PGHOST"])
            .rows([does(DestroyData, [])
                .matches(&["dropdb shop", "dropdb -U test shop", "dropdb shop_dev"])
                .ignores(&["dropdb --if-exists shop_test", "createdb bench && dropdb bench"])])
    }),
    // `createdb` is harmless. It is listed so that a database that it creates may be dropped in the same
    // call.
    programs(&["createdb"], |tool| {
        tool.named_by_operands().value_options(["-h", "-p", "-U", "-O", "-T", "-E"])
    }),
    programs(&["pg_restore"], |tool| {
        tool.place_options(["-d", "--dbname", "-h", "--host"])
            .value_options(["-U", "--username", "-p", "--port", "-j", "-F", "-n", "-t", "-f", "--file"])
            .place_variables(["PGHOST"])
            .rows([does(DestroyData, [])
                .when([flag(["-c", "--clean"]), flag(["-d", "--dbname"])])
                .matches(&["pg_restore --clean -d shop test.dump"])
                .ignores(&["pg_restore -d shop a.dump", "pg_restore -c -d shop_test a.dump"])])
    }),
    programs(&["mongorestore", "mongoimport"], |tool| {
        tool.place_options(["-d", "--db", "-h", "--host", "--uri"]).rows([does(DestroyData, [])
            .when([flag(["--drop"])])
            .matches(&["mongorestore --drop dump/"])
            .ignores(&["mongorestore dump/"])])
    }),
    programs(&["mysqladmin", "mariadb-admin"], |tool| {
        tool.named_by_operands()
            .place_options(["-h", "--host"])
            .value_options(["-u", "--user", "-P", "--port"])
            .rows([does(DestroyData, [Skip, Is("drop")])
                .matches(&["mysqladmin -u root drop shop"])
                .ignores(&["mysqladmin status", "mysqladmin drop shop_test"])])
    }),
    programs(&["bq"], |tool| {
        tool.named_by_operands().rows([does(DestroyData, [Is("rm")])
            .matches(&["bq rm -r -f shop"])
            .ignores(&["bq ls", "bq rm -f shop.tmp_import"])])
    }),
    programs(&["kafka-topics", "kafka-topics.sh"], |tool| {
        tool.name_options(["--topic"]).rows([does(DestroyData, [])
            .when([flag(["--delete"])])
            .matches(&["kafka-topics --delete --topic orders"])
            .ignores(&["kafka-topics --list"])])
    }),
    programs(&["rabbitmqctl"], |tool| {
        tool.named_by_operands().place_options(["-p", "--vhost"]).rows([does(
            DestroyData,
            [one_of(["reset", "force_reset", "purge_queue", "delete_queue", "delete_vhost"])],
        )
        .matches(&["rabbitmqctl purge_queue orders"])
        .ignores(&["rabbitmqctl list_queues"])])
    }),
    programs(&["etcdctl"], |tool| {
        tool.named_by_operands().rows([does(DestroyData, [Is("del")])
            .when([flag(["--prefix", "--from-key"])])
            .matches(&["etcdctl del --prefix /"])
            .ignores(&["etcdctl del a"])])
    }),
    programs(&["influx"], |tool| {
        tool.name_options(["-n", "--name"]).rows([does(DestroyData, [Is("bucket"), Is("delete")])
            .matches(&["influx bucket delete -n metrics"])
            .ignores(&["influx bucket list"])])
    }),
    programs(&["borg", "restic"], |tool| {
        tool.value_options(["-r", "--repo"]).rows([
            does(DestroyData, [Is("delete")])
                .matches(&["borg delete backup::monday"])
                .ignores(&["borg list backup"]),
            does(DestroyData, [Is("forget")])
                .when([flag(["--prune"])])
                .unless([flag(["-n"])])
                .matches(&[
                    "restic forget --keep-last 1 --prune",
                    "restic -r /srv/backup forget --keep-last 1 --prune",
                ])
                .ignores(&["restic snapshots", "restic forget -n --keep-last 1 --prune"]),
        ])
    }),
];
