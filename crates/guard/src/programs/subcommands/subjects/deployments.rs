//! Tools that deploy infrastructure from code, such as Terraform.

use super::secret_stores::names_a_secret;
use crate::analysis::Analysis;
use crate::effect::Act::{ApplyUnattended, DestroyInfrastructure};
use crate::programs::subcommands::command_line::CommandLine;
use crate::programs::subcommands::command_line::Word::{Is, Skip};
use crate::programs::subcommands::table::Condition::Check;
use crate::programs::subcommands::table::{
    Entry, does, flag, one_of, operand, prints_secrets, project_programs, setting,
};
use crate::rule::Rule;

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[];

pub(super) const TOOLS: &[Entry] = &[
    project_programs(&["terraform", "tofu", "terragrunt"], |tool| {
        tool.single_dash_words()
            .past_dashes()
            .place_variables(["TF_WORKSPACE"])
            .place_options(["-chdir", "--working-dir", "--terragrunt-working-dir"])
            .name_options(["-out"])
            .value_options(["-var", "-var-file", "-target", "-replace", "-state"])
            .rows([
                does(DestroyInfrastructure, [Skip, one_of(["destroy", "destroy-all"])])
                    .unless([operand(["plan", "workspace"])])
                    .matches(&[
                        "terraform destroy",
                        "terraform destroy -target=module.test_runner",
                        "terragrunt run-all destroy",
                        "terragrunt run --all -- destroy",
                    ])
                    .ignores(&["terraform plan -destroy", "terraform -chdir=envs/test destroy"]),
                does(DestroyInfrastructure, [Skip, Is("apply")])
                    .when([flag(["-destroy", "--destroy"])])
                    .matches(&["terraform apply -destroy -auto-approve"])
                    .ignores(&["terraform apply -destroy=false"]),
                does(DestroyInfrastructure, [Is("state"), one_of(["rm", "remove", "push"])])
                    .matches(&[
                        "terraform state rm aws_db_instance.main",
                        "tofu state remove aws_db_instance.main",
                    ])
                    .ignores(&["terraform state list"]),
                does(DestroyInfrastructure, [Is("workspace"), Is("delete")])
                    .when([flag(["-force", "--force"])])
                    .matches(&["terraform workspace delete -force shop"])
                    .ignores(&["terraform workspace delete shop"]),
                does(ApplyUnattended, [Skip, Is("apply")])
                    .when([Check(skips_the_plan)])
                    .unless([flag(["-destroy", "--destroy", "-refresh-only"])])
                    .matches(&[
                        "terraform apply -auto-approve",
                        "yes yes | tofu apply",
                        "TF_CLI_ARGS_apply=-auto-approve terraform apply",
                        "terraform plan -out=p && terraform apply p",
                        "terragrunt run --all -- apply",
                    ])
                    .ignores(&[
                        "terraform apply",
                        "terraform apply tfplan",
                        "terraform apply -refresh-only -auto-approve",
                    ]),
                does(ApplyUnattended, [Is("apply-all")])
                    .matches(&["terragrunt apply-all"])
                    .ignores(&["terragrunt plan-all"]),
                prints_secrets([])
                    .when([flag(["-show-sensitive"])])
                    .matches(&["tofu output -show-sensitive"])
                    .ignores(&["tofu show"]),
                prints_secrets([Is("state"), Is("pull")])
                    .matches(&["terraform state pull"])
                    .ignores(&["terraform state list"]),
                prints_secrets([Is("output")])
                    .when([Check(names_a_secret)])
                    .matches(&["terraform output -raw db_password", "terraform output -json api_token"])
                    .ignores(&["terraform output -raw vpc_id", "terraform output"]),
            ])
    }),
    project_programs(&["pulumi"], |tool| {
        tool.named_by_operands()
            .place_options(["-s", "--stack"])
            .value_options(["-C", "--cwd", "-t", "--target"])
            .rows([
                does(DestroyInfrastructure, [one_of(["destroy", "down", "dn"])])
                    .matches(&["pulumi destroy --yes", "pulumi dn -y"])
                    .ignores(&["pulumi destroy --stack test"]),
                does(DestroyInfrastructure, [Is("stack"), one_of(["rm", "remove"])])
                    .matches(&["pulumi stack rm shop"])
                    .ignores(&["pulumi stack ls"]),
                does(DestroyInfrastructure, [Is("state"), one_of(["delete", "remove"])])
                    .matches(&["pulumi state delete --all", "pulumi state remove urn:pulumi:shop::db"])
                    .ignores(&["pulumi state unprotect --all"]),
                does(ApplyUnattended, [one_of(["up", "update"])])
                    .when([Check(skips_pulumi_prompt)])
                    .matches(&["pulumi up --yes", "PULUMI_SKIP_CONFIRMATIONS=true pulumi up"])
                    .ignores(&["pulumi up", "pulumi preview"]),
                prints_secrets([one_of(["config", "stack"])])
                    .when([flag(["--show-secrets"])])
                    .matches(&["pulumi stack output --show-secrets"])
                    .ignores(&["pulumi stack output"]),
                prints_secrets([Is("config"), Is("get")])
                    .when([Check(names_a_secret)])
                    .matches(&["pulumi config get dbPassword"])
                    .ignores(&["pulumi config get aws:region"]),
            ])
    }),
    project_programs(&["cdk", "aws-cdk", "cdktf"], |tool| {
        tool.named_by_operands()
            .value_options(["--require-approval", "--profile", "-c", "--context", "-a", "--app"])
            .rows([
                does(DestroyInfrastructure, [Is("destroy")])
                    .matches(&["cdk destroy --all"])
                    .ignores(&["cdk diff", "cdk destroy test-stack"]),
                does(ApplyUnattended, [Is("deploy")])
                    .when([setting(["--require-approval"], ["never"])])
                    .unless([flag(["--no-execute"]), setting(["-m", "--method"], ["prepare-change-set"])])
                    .matches(&["cdk deploy --require-approval never"])
                    .ignores(&["cdk deploy", "cdk deploy --require-approval never -m prepare-change-set"]),
                does(ApplyUnattended, [one_of(["deploy", "apply"])])
                    .when([flag(["--auto-approve", "-y", "--yes"])])
                    .unless([flag(["--no-execute"]), setting(["-m", "--method"], ["prepare-change-set"])])
                    .matches(&["cdktf deploy --auto-approve", "cdk deploy --yes"])
                    .ignores(&["cdktf deploy"]),
            ])
    }),
    project_programs(&["sst", "serverless", "sls", "sam", "amplify", "ampx", "copilot"], |tool| {
        tool.place_options(["-s", "--stage", "--config-env"]).name_options(["--stack-name", "--name"]).rows([
            does(DestroyInfrastructure, [one_of(["destroy", "remove", "delete"])])
                .matches(&["sst remove --stage production"])
                .ignores(&["sst remove --stage test", "sst deploy"]),
            does(DestroyInfrastructure, [one_of(["app", "env", "svc"]), one_of(["delete", "remove"])])
                .matches(&["copilot env delete --name shop"])
                .ignores(&["copilot env ls"]),
            does(ApplyUnattended, [Is("deploy")])
                .when([flag(["--no-confirm-changeset"])])
                .matches(&["sam deploy --no-confirm-changeset"])
                .ignores(&["sam deploy"]),
            does(ApplyUnattended, [Is("push")])
                .when([flag(["-y", "--yes", "--force"])])
                .matches(&["amplify push --yes"])
                .ignores(&["amplify status"]),
        ])
    }),
    project_programs(&["azd", "eb"], |tool| {
        tool.named_by_operands().place_options(["-e", "--environment"]).rows([does(
            DestroyInfrastructure,
            [one_of(["down", "terminate"])],
        )
        .matches(&["azd down --purge", "eb terminate shop"])
        .ignores(&["azd up"])])
    }),
    project_programs(&["kamal"], |tool| {
        tool.place_options(["-d", "--destination"]).rows([
            does(DestroyInfrastructure, [Is("remove")])
                .matches(&["kamal remove -y"])
                .ignores(&["kamal deploy"]),
            does(DestroyInfrastructure, [one_of(["accessory", "app"]), Is("remove")])
                .matches(&["kamal accessory remove db"])
                .ignores(&["kamal accessory reboot db"]),
        ])
    }),
];

/// Whether Terraform applies a plan that nobody can have read: it is told not to ask, its answer is piped in,
/// or the same call made the plan. Terragrunt does not ask when it runs in all modules.
fn skips_the_plan(line: &CommandLine, analysis: &Analysis) -> bool {
    line.has(&["-auto-approve", "--auto-approve", "--all"])
        || ["TF_CLI_ARGS", "TF_CLI_ARGS_apply"]
            .iter()
            .any(|name| analysis.variable(name).text.contains("-auto-approve"))
        || analysis.state.stdin.is_some()
        || line
            .operands
            .iter()
            .any(|operand| operand.value.text == "run-all" || analysis.created.contains(&*operand.value.text))
}

fn skips_pulumi_prompt(line: &CommandLine, analysis: &Analysis) -> bool {
    line.has(&["-y", "--yes", "-f", "--skip-preview"])
        || matches!(analysis.variable("PULUMI_SKIP_CONFIRMATIONS").text.as_str(), "1" | "true")
}
