//! The administration programs of databases, queues and backups.

use super::table::Condition::Flag;
use super::table::Word::{Is, OneOf, Skip};
use super::table::{Tool, does};
use crate::effect::Act::DestroyData;

pub(super) const TOOLS: &[Tool] = &[
    Tool::new(&["dropdb", "pg_dropcluster", "pg_resetwal"])
        .named_by_operands()
        .place_options(&["-h", "--host"])
        .valued(&["-U", "--username", "-p", "--port"])
        .place_variables(&["PGHOST"])
        .rows(&[does(DestroyData, &[])
            .matches(&["dropdb shop", "dropdb -U test shop", "dropdb shop_dev"])
            .ignores(&["dropdb --if-exists shop_test", "createdb bench && dropdb bench"])]),
    // It does no harm, but what it makes may be dropped again.
    Tool::new(&["createdb"]).named_by_operands().valued(&["-h", "-p", "-U", "-O", "-T", "-E"]),
    Tool::new(&["pg_restore"])
        .place_options(&["-d", "--dbname", "-h", "--host"])
        .valued(&["-U", "--username", "-p", "--port", "-j", "-F", "-n", "-t", "-f", "--file"])
        .place_variables(&["PGHOST"])
        .rows(&[does(DestroyData, &[])
            .when(&[Flag(&["-c", "--clean"]), Flag(&["-d", "--dbname"])])
            .matches(&["pg_restore --clean -d shop test.dump"])
            .ignores(&["pg_restore -d shop a.dump", "pg_restore -c -d shop_test a.dump"])]),
    Tool::new(&["mongorestore", "mongoimport"]).place_options(&["-d", "--db", "-h", "--host", "--uri"]).rows(
        &[does(DestroyData, &[])
            .when(&[Flag(&["--drop"])])
            .matches(&["mongorestore --drop dump/"])
            .ignores(&["mongorestore dump/"])],
    ),
    Tool::new(&["mysqladmin", "mariadb-admin"])
        .named_by_operands()
        .place_options(&["-h", "--host"])
        .valued(&["-u", "--user", "-P", "--port"])
        .rows(&[does(DestroyData, &[Skip, Is("drop")])
            .matches(&["mysqladmin -u root drop shop"])
            .ignores(&["mysqladmin status", "mysqladmin drop shop_test"])]),
    Tool::new(&["bq"]).named_by_operands().rows(&[does(DestroyData, &[Is("rm")])
        .matches(&["bq rm -r -f shop"])
        .ignores(&["bq ls", "bq rm -f shop.tmp_import"])]),
    Tool::new(&["kafka-topics", "kafka-topics.sh"]).name_options(&["--topic"]).rows(&[does(
        DestroyData,
        &[],
    )
    .when(&[Flag(&["--delete"])])
    .matches(&["kafka-topics --delete --topic orders"])
    .ignores(&["kafka-topics --list"])]),
    Tool::new(&["rabbitmqctl"]).named_by_operands().place_options(&["-p", "--vhost"]).rows(&[does(
        DestroyData,
        &[OneOf(&["reset", "force_reset", "purge_queue", "delete_queue", "delete_vhost"])],
    )
    .matches(&["rabbitmqctl purge_queue orders"])
    .ignores(&["rabbitmqctl list_queues"])]),
    Tool::new(&["etcdctl"]).named_by_operands().rows(&[does(DestroyData, &[Is("del")])
        .when(&[Flag(&["--prefix", "--from-key"])])
        .matches(&["etcdctl del --prefix /"])
        .ignores(&["etcdctl del a"])]),
    Tool::new(&["influx"]).name_options(&["-n", "--name"]).rows(&[does(
        DestroyData,
        &[Is("bucket"), Is("delete")],
    )
    .matches(&["influx bucket delete -n metrics"])
    .ignores(&["influx bucket list"])]),
    Tool::new(&["borg", "restic"]).rows(&[
        does(DestroyData, &[Is("delete")])
            .matches(&["borg delete backup::monday"])
            .ignores(&["borg list backup"]),
        does(DestroyData, &[Is("forget")])
            .when(&[Flag(&["--prune"])])
            .matches(&["restic forget --keep-last 1 --prune"])
            .ignores(&["restic snapshots"]),
    ]),
];
