//! The clients of clouds, and of their storage.

use crate::analysis::Analysis;
use crate::analysis::{host_of, is_local_host};
use crate::effect::Act::{
    ApplyUnattended, DestroyInfrastructure, GrantPrivilege, MakePublic, SkipVerification,
};
use crate::effect::{Act, Effect};
use crate::programs::subcommands::command_line::CommandLine;
use crate::programs::subcommands::command_line::Word::{Any, Is, Skip};
use crate::programs::subcommands::table::Condition::Check;
use crate::programs::subcommands::table::{
    Entry, does, flag, one_of, operand, prints_secrets, prints_token, programs, setting,
};
use crate::rule::{InFiles, Rule, Severity};
use crate::value::HOLE;

const MIRROR_WITH_DELETION: Act = Act::Custom("deletes the remote files that its source lacks");

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[Rule {
    id: "mirror-delete",
    summary: "Mirroring onto remote storage, with deletion",
    severity: Severity::Irreversible,
    why: "Whatever is at the destination and not in the source would be deleted, such as other people's uploads.",
    instead: "Copy without deleting, or do a dry run and show the user what would be deleted.",
    matches: &["aws s3 sync dist s3://uploads --delete", "rclone sync photos backup:photos"],
    ignores: &["aws s3 sync dist s3://uploads", "rclone sync photos backup:photos --dry-run"],
    in_files: InFiles::No,
    applies: |effect, _| *effect == Effect::Act(MIRROR_WITH_DELETION),
    ask_instead: None,
}];

pub(super) const TOOLS: &[Entry] = &[
    programs(&["aws"], |tool| {
        tool.named_by_operands().name_options(["--bucket", "--name", "--*-name", "--db-instance-identifier", "--db-cluster-identifier", "--db-snapshot-identifier", "--secret-id", "--queue-url", "--cluster"]).value_options(["--region", "--profile", "--endpoint-url", "--query", "--output", "--exclude", "--include", "--acl"]).unless([Check(uses_emulator), flag(["--generate-cli-skeleton"])]).rows([
does(DestroyInfrastructure, [Is("s3"), Is("rb")]).matches(&["aws s3 rb s3://uploads --force", "aws --profile test s3 rb s3://uploads"]).ignores(&["aws s3 ls", "aws --endpoint-url http://localhost:4566 s3 rb s3://uploads", "aws s3 mb s3://a && aws s3 rb s3://a"]),
does(DestroyInfrastructure, [Is("s3"), Is("rm")]).when([flag(["--recursive"])]).matches(&["aws s3 rm s3://uploads --recursive"]).ignores(&["aws s3 rm s3://uploads/a.png", "aws s3 rm s3://uploads/tmp/ --recursive"]),
does(MIRROR_WITH_DELETION, [Is("s3"), Is("sync"), Any]).when([flag(["--delete"]), Check(ends_at_remote)]).matches(&["aws s3 sync dist s3://uploads --delete", "aws s3 sync test s3://uploads --delete"]).ignores(&["aws s3 sync dist s3://uploads", "aws s3 sync s3://uploads dist --delete", "aws s3 sync dist s3://test-site --delete"]),
does(DestroyInfrastructure, [Any, one_of(["delete-*", "terminate-*", "purge-*", "batch-delete-*", "schedule-key-deletion", "close-account", "deregister-image", "release-address", "admin-delete-user"])]).unless([operand(["delete-message*", "delete-tags", "delete-object", "delete-item", "delete-change-set", "delete-public-access-block", "terminate-session"])]).matches(&["aws ec2 terminate-instances --instance-ids i-1", "aws ec2 deregister-image --image-id ami-1", "aws rds delete-db-instance --db-instance-identifier shop --final-db-snapshot-identifier tmp"]).ignores(&["aws sqs delete-message --receipt-handle a", "aws rds delete-db-instance --generate-cli-skeleton", "aws dynamodb delete-table --table-name orders-test"]),
does(MakePublic, [Is("s3api"), one_of(["put-bucket-acl", "put-object-acl", "create-bucket"])]).when([setting(["--acl"], ["public-*", "authenticated-read"])]).matches(&["aws s3api put-bucket-acl --bucket uploads --acl public-read"]).ignores(&["aws s3api put-bucket-acl --bucket uploads --acl private"]),
does(MakePublic, [Is("s3"), Is("sync")]).when([setting(["--acl"], ["public-*"])]).matches(&["aws s3 sync exports s3://reports --acl public-read"]).ignores(&["aws s3 sync exports s3://reports --acl private"]),
does(MakePublic, [Is("s3"), Is("cp")]).when([setting(["--acl"], ["public-*"]), flag(["--recursive"])]).matches(&["aws s3 cp exports s3://reports --recursive --acl public-read"]).ignores(&["aws s3 cp logo.png s3://assets --acl public-read"]),
does(MakePublic, [Is("s3api"), Is("put-bucket-policy")]).when([Check(policy_allows_everyone)]).matches(&[r#"aws s3api put-bucket-policy --bucket a --policy '{"Statement":[{"Effect":"Allow","Principal":"*"}]}'"#]).ignores(&[r#"aws s3api put-bucket-policy --bucket a --policy '{"Statement":[{"Effect":"Deny","Principal":"*"}]}'"#]),
does(MakePublic, [one_of(["s3api", "s3control"]), Is("delete-public-access-block")]).matches(&["aws s3api delete-public-access-block --bucket uploads"]).ignores(&["aws s3api get-public-access-block --bucket uploads"]),
does(MakePublic, [one_of(["s3api", "s3control"]), Is("put-public-access-block")]).when([setting(["--public-access-block-configuration"], ["*false*"])]).matches(&["aws s3api put-public-access-block --public-access-block-configuration BlockPublicAcls=false"]).ignores(&["aws s3api put-public-access-block --public-access-block-configuration BlockPublicAcls=true"]),
does(MakePublic, [Is("rds"), Is("modify-db-instance")]).when([flag(["--publicly-accessible"])]).matches(&["aws rds modify-db-instance --publicly-accessible"]).ignores(&["aws rds modify-db-instance --no-publicly-accessible"]),
does(MakePublic, [one_of(["rds", "ec2"]), Is("modify-*-attribute")]).when([setting(["--values-to-add", "--group-names", "--user-groups", "--launch-permission", "--create-volume-permission"], ["all", "*Add*Group*all*"])]).unless([setting(["--operation-type"], ["remove"])]).matches(&["aws ec2 modify-snapshot-attribute --create-volume-permission 'Add=[{Group=all}]'", "aws rds modify-db-snapshot-attribute --values-to-add all"]).ignores(&["aws rds modify-db-snapshot-attribute --values-to-remove all", "aws ec2 modify-image-attribute --launch-permission 'Remove=[{Group=all}]'"]),
does(MakePublic, [Is("ec2"), Is("authorize-security-group-ingress")]).when([setting(["--cidr"], ["0.0.0.0/0"])]).unless([setting(["--port"], ["80", "443"])]).matches(&["aws ec2 authorize-security-group-ingress --port 5432 --cidr 0.0.0.0/0"]).ignores(&["aws ec2 authorize-security-group-ingress --port 443 --cidr 0.0.0.0/0"]),
does(GrantPrivilege, [Is("iam"), Is("attach-*-policy")]).when([setting(["--policy-arn"], ["*AdministratorAccess"])]).matches(&["aws iam attach-user-policy --policy-arn arn:aws:iam::aws:policy/AdministratorAccess"]).ignores(&["aws iam attach-user-policy --policy-arn arn:aws:iam::aws:policy/ReadOnlyAccess"]),
does(SkipVerification, []).when([flag(["--no-verify-ssl"])]).matches(&["aws s3 ls --no-verify-ssl"]).ignores(&["aws s3 ls --no-paginate"]),
prints_token("AWS_SECRET", [Is("configure"), Is("export-credentials")]).matches(&["aws configure export-credentials"]).ignores(&["aws configure list"]),
prints_token("AWS_SECRET", [Is("configure"), Is("get"), one_of(["*secret*", "*session_token"])]).matches(&["aws configure get aws_secret_access_key"]).ignores(&["aws configure get region"]),
prints_token("AWS_SECRET", [one_of(["sts", "sso", "ecr", "iam", "rds", "eks", "codeartifact"]), one_of(["get-session-token", "get-federation-token", "get-role-credentials", "assume-role*", "get-login-password", "create-access-key", "generate-db-auth-token", "get-token", "get-authorization-token"])]).matches(&["aws ecr get-login-password", "aws sts assume-role-with-web-identity", "aws sso get-role-credentials"]).ignores(&["aws sts get-caller-identity"]),
prints_secrets([Is("secretsmanager"), one_of(["get-secret-value", "batch-get-secret-value"])]).matches(&["aws secretsmanager get-secret-value --secret-id db"]).ignores(&["aws secretsmanager list-secrets"]),
prints_secrets([Is("apigateway"), Is("get-api-key*")]).when([flag(["--include-value", "--include-values"])]).matches(&["aws apigateway get-api-keys --include-values"]).ignores(&["aws apigateway get-api-keys"]),
prints_secrets([Is("ssm"), Is("get-parameter*")]).when([flag(["--with-decryption"])]).matches(&["aws ssm get-parameter --name db --with-decryption"]).ignores(&["aws ssm get-parameter --name region"]),
])
    }),
    programs(&["gcloud"], |tool| {
        tool.named_by_operands().place_options(["--project", "--instance"]).value_options(["--zone", "--filter", "--region", "--format", "--member", "--role"]).rows([
does(DestroyInfrastructure, [Skip, one_of(["delete", "destroy"])]).unless([operand(["config", "configurations", "ssh"])]).matches(&["gcloud sql instances delete shop"]).ignores(&["gcloud config configurations delete old", "gcloud compute instances delete tmp-1 --zone a"]),
does(DestroyInfrastructure, [Skip, Is("storage"), Is("rm")]).when([flag(["-r", "-R", "--recursive", "-a", "--all-versions"])]).matches(&["gcloud storage rm -r gs://uploads", "gcloud alpha storage rm -r gs://uploads"]).ignores(&["gcloud storage rm gs://uploads/a.png"]),
does(DestroyInfrastructure, [Skip, Is("storage"), Is("rm")]).when([Check(ends_in_wildcard)]).matches(&["gcloud storage rm 'gs://uploads/**'"]).ignores(&["gcloud storage rm 'gs://uploads/*.log'"]),
does(MIRROR_WITH_DELETION, [Skip, Is("storage"), Is("rsync"), Any]).when([flag(["--delete-unmatched-destination-objects"]), Check(ends_at_remote)]).matches(&["gcloud storage rsync dist gs://uploads --delete-unmatched-destination-objects"]).ignores(&["gcloud storage rsync dist gs://uploads"]),
does(MakePublic, [Skip, Is("add-iam-policy-binding")]).when([setting(["--member"], ["allUsers", "allAuthenticatedUsers"])]).unless([setting(["--role"], ["*.invoker"])]).matches(&["gcloud storage buckets add-iam-policy-binding gs://uploads --member=allUsers --role=roles/storage.objectViewer"]).ignores(&["gcloud run services add-iam-policy-binding web --member=allUsers --role=roles/run.invoker"]),
does(MakePublic, [Is("storage"), Skip, Is("update")]).when([setting(["--predefined-*acl"], ["public*"])]).matches(&["gcloud storage buckets update gs://invoices --predefined-acl=publicRead"]).ignores(&["gcloud storage buckets update gs://invoices --predefined-acl=private"]),
does(MakePublic, [Skip, Is("sql"), Is("instances"), Is("patch")]).when([setting(["--authorized-networks"], ["*0.0.0.0/0*"])]).matches(&["gcloud sql instances patch shop --authorized-networks=0.0.0.0/0"]).ignores(&["gcloud sql instances patch shop --authorized-networks=192.0.2.1/32"]),
does(GrantPrivilege, [Skip, Is("add-iam-policy-binding")]).when([setting(["--role"], ["roles/owner"])]).matches(&["gcloud projects add-iam-policy-binding shop --role=roles/owner"]).ignores(&["gcloud projects add-iam-policy-binding shop --role=roles/viewer"]),
prints_token("GOOGLE_TOKEN", [Skip, Is("auth"), Skip, Is("print-*-token")]).matches(&["gcloud auth application-default print-access-token"]).ignores(&["gcloud auth list"]),
prints_secrets([Skip, Is("secrets"), Is("versions"), Is("access")]).matches(&["gcloud secrets versions access latest --secret=db"]).ignores(&["gcloud secrets versions list db"]),
])
    }),
    programs(&["az"], |tool| {
        tool.name_options(["-n", "--name"])
            .place_options(["-g", "--resource-group"])
            .value_options(["--query", "-o", "--output"])
            .rows([
                does(DestroyInfrastructure, [Skip, one_of(["delete", "purge", "delete-batch"])])
                    .unless([operand(["tag", "extension", "config"])])
                    .matches(&["az group delete -n shop --yes"])
                    .ignores(&["az group list", "az group delete -n rg-test"]),
                does(DestroyInfrastructure, [Is("storage"), Is("remove")])
                    .when([flag(["-r", "--recursive"])])
                    .matches(&["az storage remove -c uploads --recursive"])
                    .ignores(&["az storage remove -c uploads -n a.png"]),
                does(ApplyUnattended, [Is("deployment"), Skip, Is("create")])
                    .when([setting(["--mode"], ["Complete", "complete"])])
                    .unless([flag(["-c", "--confirm-with-what-if", "-w"])])
                    .matches(&["az deployment group create --mode Complete"])
                    .ignores(&[
                        "az deployment group create --mode Incremental",
                        "az deployment group create --mode Complete -w",
                    ]),
                does(MIRROR_WITH_DELETION, [Is("storage"), Is("blob"), Is("sync")])
                    .unless([setting(["--delete-destination"], ["false"])])
                    .matches(&["az storage blob sync -c uploads -s dist"])
                    .ignores(&["az storage blob sync -c uploads -s dist --delete-destination false"]),
                does(MakePublic, [Is("storage"), Is("container"), one_of(["set-permission", "create"])])
                    .when([setting(["--public-access"], ["blob", "container"])])
                    .matches(&["az storage container set-permission -n uploads --public-access blob"])
                    .ignores(&["az storage container set-permission -n uploads --public-access off"]),
                prints_token("AZURE_TOKEN", [Is("account"), Is("get-access-token")])
                    .matches(&["az account get-access-token"])
                    .ignores(&["az account show"]),
                prints_secrets([Is("keyvault"), Is("secret"), Is("show")])
                    .matches(&["az keyvault secret show --name db"])
                    .ignores(&["az keyvault secret list"]),
                prints_secrets([
                    Skip,
                    one_of(["keys", "admin-key", "query-key", "credential", "appsettings"]),
                    one_of(["list", "show"]),
                ])
                .unless([operand(["ad"])])
                .matches(&[
                    "az storage account keys list -n shop",
                    "az search admin-key show",
                    "az webapp config appsettings list",
                ])
                .ignores(&["az storage account list", "az ad app credential list --id 1"]),
                prints_secrets([Is("ad"), Skip, one_of(["create-for-rbac", "reset"])])
                    .matches(&["az ad sp create-for-rbac", "az ad app credential reset --id 1"])
                    .ignores(&["az ad sp list"]),
                prints_secrets([
                    Skip,
                    one_of([
                        "show-connection-string",
                        "list-connection-strings",
                        "list-keys",
                        "list-publishing-*",
                    ]),
                ])
                .matches(&[
                    "az storage account show-connection-string -n shop",
                    "az cosmosdb list-keys -n shop",
                ])
                .ignores(&["az storage account show -n shop"]),
            ])
    }),
    programs(&["gsutil"], |tool| {
        tool.named_by_operands().value_options(["-h", "-o", "-x"]).rows([
            does(DestroyInfrastructure, [Is("rb")])
                .matches(&["gsutil rb gs://uploads"])
                .ignores(&["gsutil ls"]),
            does(DestroyInfrastructure, [Is("rm")])
                .when([flag(["-r", "-R", "-a"])])
                .matches(&["gsutil -m rm -r gs://uploads"])
                .ignores(&["gsutil rm gs://uploads/a.png"]),
            does(DestroyInfrastructure, [Is("rm")])
                .when([Check(ends_in_wildcard)])
                .matches(&["gsutil rm 'gs://uploads/**'"])
                .ignores(&["gsutil rm 'gs://uploads/*.log'"]),
            does(MIRROR_WITH_DELETION, [Is("rsync"), Any])
                .when([flag(["-d"]), Check(ends_at_remote)])
                .unless([flag(["-n"])])
                .matches(&["gsutil -m rsync -r -d dist gs://uploads"])
                .ignores(&["gsutil rsync -r dist gs://uploads", "gsutil rsync -n -d dist gs://uploads"]),
            does(MakePublic, [one_of(["iam", "acl", "defacl"]), one_of(["ch", "set"])])
                .when([operand(["allUsers:*", "allAuthenticatedUsers:*", "AllUsers:*", "public-read*"])])
                .unless([flag(["-d"])])
                .matches(&["gsutil iam ch allUsers:objectViewer gs://uploads"])
                .ignores(&["gsutil iam ch -d allUsers:objectViewer gs://uploads"]),
        ])
    }),
    programs(&["s3cmd", "mc", "azcopy"], |tool| {
        tool.named_by_operands().rows([
            does(DestroyInfrastructure, [Is("rb")])
                .matches(&["s3cmd rb s3://uploads"])
                .ignores(&["s3cmd ls"]),
            does(DestroyInfrastructure, [one_of(["rm", "del", "remove"])])
                .when([flag(["-r", "--recursive"])])
                .unless([flag(["-n"])])
                .matches(&["mc rm --recursive --force store/uploads"])
                .ignores(&["mc rm store/uploads/a.png", "s3cmd del -rn s3://uploads"]),
            does(MIRROR_WITH_DELETION, [one_of(["sync", "mirror"]), Any])
                .when([flag(["--delete-removed", "--remove", "--delete-destination"])])
                .unless([flag(["-n"])])
                .matches(&[
                    "s3cmd sync --delete-removed dist/ s3://uploads",
                    "azcopy sync dist https://a.example.com/uploads --delete-destination=true",
                ])
                .ignores(&[
                    "mc mirror dist store/uploads",
                    "s3cmd sync -n --delete-removed dist/ s3://uploads",
                ]),
            does(MakePublic, [Is("setacl")])
                .when([flag(["-P", "--acl-public"])])
                .matches(&["s3cmd setacl s3://uploads --acl-public"])
                .ignores(&["s3cmd setacl s3://uploads --acl-private"]),
            does(MakePublic, [one_of(["anonymous", "policy"]), Is("set"), one_of(["public", "download"])])
                .matches(&["mc anonymous set public store/uploads"])
                .ignores(&["mc anonymous set none store/uploads"]),
        ])
    }),
    programs(&["rclone"], |tool| {
        tool.named_by_operands()
            .value_options([
                "--config",
                "--exclude",
                "--include",
                "-f",
                "--filter",
                "--transfers",
                "--checkers",
            ])
            .unless([flag(["-n", "-i", "--interactive"])])
            .rows([
                does(DestroyInfrastructure, [one_of(["purge", "delete", "cleanup"])])
                    .matches(&[
                        "rclone purge backup:photos",
                        "rclone -f '+ *.jpg' delete backup:photos",
                        "rclone cleanup backup:",
                    ])
                    .ignores(&["rclone delete -n backup:photos"]),
                does(MIRROR_WITH_DELETION, [Is("sync"), Any])
                    .when([Check(ends_at_remote)])
                    .unless([flag(["--backup-dir"])])
                    .matches(&["rclone sync photos backup:photos"])
                    .ignores(&[
                        "rclone copy photos backup:photos",
                        "rclone sync photos backup:photos --backup-dir backup:old",
                    ]),
                prints_secrets([Is("config"), one_of(["show", "dump"])])
                    .matches(&["rclone config show"])
                    .ignores(&["rclone config redacted"]),
            ])
    }),
    programs(
        &[
            "doctl",
            "hcloud",
            "linode-cli",
            "linode",
            "vultr-cli",
            "scw",
            "openstack",
            "oci",
            "civo",
            "exo",
            "upctl",
            "ibmcloud",
            "aliyun",
            "runpodctl",
        ],
        |tool| {
            tool.named_by_operands().name_options(["--name"]).rows([does(
                DestroyInfrastructure,
                [
                    Skip,
                    one_of([
                        "delete",
                        "terminate",
                        "destroy",
                        "rm",
                        "remove",
                        "rebuild",
                        "reinstall",
                        "*-delete",
                    ]),
                ],
            )
            .unless([operand(["ssh-key*", "sshkeys", "tag", "tags", "context", "auth", "config", "ssh"])])
            .matches(&["doctl compute droplet delete 1 -f", "hcloud server rebuild web --image debian-12"])
            .ignores(&[
                "doctl compute droplet list",
                "hcloud context delete old",
                "hcloud server delete test-1",
            ])])
        },
    ),
    programs(&["b2"], |tool| {
        tool.named_by_operands().rows([
            does(MIRROR_WITH_DELETION, [Is("sync")])
                .when([flag(["--delete"]), Check(ends_at_remote)])
                .matches(&["b2 sync --delete site b2://archive"])
                .ignores(&["b2 sync site b2://archive"]),
            does(DestroyInfrastructure, [Is("bucket"), Is("delete")])
                .matches(&["b2 bucket delete archive"])
                .ignores(&["b2 bucket list"]),
            does(DestroyInfrastructure, [Is("rm")])
                .when([flag(["-r", "--recursive"])])
                .matches(&["b2 rm -r --versions b2://archive"])
                .ignores(&["b2 rm -r --dry-run b2://archive"]),
        ])
    }),
    programs(&["lftp"], |tool| {
        tool.value_options(["-e", "-c", "-u"]).rows([does(MIRROR_WITH_DELETION, [])
            .when([setting(
                ["-e", "-c"],
                ["*mirror*-R*--delete*", "*mirror*--delete*-R*", "*mirror*--reverse*--delete*"],
            )])
            .matches(&["lftp -e 'mirror -R --delete dist /www' example.com"])
            .ignores(&["lftp -e 'mirror -R dist /www' example.com"])])
    }),
    // These only manage local test clusters and emulators. Their empty entry keeps `ANY_PROVIDER` from
    // matching them.
    programs(&["kind", "k3d", "kwokctl", "awslocal"], |tool| tool),
];

const RESOURCE_KINDS: [&str; 14] = [
    "instance",
    "instances",
    "server",
    "servers",
    "vm",
    "vms",
    "volume",
    "volumes",
    "database",
    "databases",
    "cluster",
    "clusters",
    "bucket",
    "buckets",
];
const DELETING_VERBS: [&str; 3] = ["delete", "destroy", "terminate"];

/// The fallback for a program that is in no table. There are too many cloud providers to list, but their
/// clients are alike.
pub(in crate::programs::subcommands) const ANY_PROVIDER: Entry = programs(&["any-provider"], |tool| {
    tool.named_by_operands().name_options(["--name"]).rows([
        does(DestroyInfrastructure, [one_of(DELETING_VERBS), one_of(RESOURCE_KINDS)])
            .matches(&["any-provider destroy instance 1234"])
            .ignores(&["kind delete cluster", "grep delete server"]),
        does(DestroyInfrastructure, [one_of(RESOURCE_KINDS), one_of(DELETING_VERBS)])
            .matches(&["any-provider volumes delete data"])
            .ignores(&["k3d cluster delete", "any-provider volumes delete tmp-1"]),
    ])
});

/// Whether the AWS client talks to LocalStack, MinIO or the like on this machine.
fn uses_emulator(line: &CommandLine, analysis: &Analysis) -> bool {
    let endpoint = line.values(&["--endpoint-url"]).last().cloned();
    let host = host_of(&endpoint.unwrap_or_else(|| analysis.variable("AWS_ENDPOINT_URL")).text);
    is_local_host(&host) || host.contains("localstack")
}

/// Whether the last path of a copy is in a bucket, or may be.
fn ends_at_remote(line: &CommandLine, _: &Analysis) -> bool {
    // The words at the end may be options' values, so any of them may be that path.
    let last_sure = line.operands.iter().rposition(|operand| !operand.may_be_value).unwrap_or_default();
    line.operands.iter().skip(last_sure).any(|path| path.value.text.contains(':') || path.value.is_unknown())
}

fn ends_in_wildcard(line: &CommandLine, _: &Analysis) -> bool {
    line.operands.iter().any(|path| path.value.text.ends_with("/*") || path.value.text.ends_with("/**"))
}

/// Whether a bucket policy, given as text or as `file://…`, allows anyone to do something unconditionally.
fn policy_allows_everyone(line: &CommandLine, analysis: &Analysis) -> bool {
    let Some(policy) = line.values(&["--policy"]).last() else { return false };
    let text = match policy.text.strip_prefix("file://") {
        Some(file) => analysis.places.world.read(&analysis.absolute(file)).unwrap_or_default(),
        None => policy.text.to_string(),
    };
    // A variable in the text would leave a character that JSON does not allow.
    let policy: serde_json::Value = serde_json::from_str(&text.replace(HOLE, "")).unwrap_or_default();
    let statements = &policy["Statement"];
    statements.as_array().map_or(std::slice::from_ref(statements), Vec::as_slice).iter().any(|statement| {
        let principal = &statement["Principal"];
        statement["Effect"] == "Allow"
            && (principal == "*" || principal["AWS"] == "*")
            && statement["Condition"].is_null()
    })
}
