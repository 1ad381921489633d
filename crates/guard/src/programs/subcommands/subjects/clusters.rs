//! Clusters, containers and virtual machines.

use crate::analysis::Analysis;
use crate::effect::Act::{
    ApplyUnattended, DestroyData, DestroyInfrastructure, DropLocalVolumes, GrantPrivilege, SkipVerification,
};
use crate::programs::subcommands::command_line::CommandLine;
use crate::programs::subcommands::command_line::Word::{Any, Is, Skip, Unknown};
use crate::programs::subcommands::table::Condition::Check;
use crate::programs::subcommands::table::{Entry, does, flag, one_of, prints_secrets, programs, setting};
use crate::rule::Rule;
use crate::wildcard::{PatternList, matches_any};

/// Rules that judge only commands in this file.
pub(super) const RULES: &[Rule] = &[];

pub(super) const TOOLS: &[Entry] = &[
    programs(&["kubectl", "oc"], |tool| {
        tool.named_by_operands()
            .place_options(["-n", "--namespace", "--context"])
            .name_options(["-f", "--filename", "-k", "--kustomize"])
            .value_options([
                "-o",
                "--output",
                "-l",
                "--selector",
                "--kubeconfig",
                "--timeout",
                "--grace-period",
                "--clusterrole",
                "--cascade",
                "--field-selector",
            ])
            .rows([
                does(DestroyInfrastructure, [Is("delete"), Any])
                    .when([Check(deletes_a_persistent_kind)])
                    .matches(&[
                        "kubectl delete namespace shop",
                        "kubectl delete ns shop test-1",
                        "kubectl delete deploy test-runner -n prod",
                        "kubectl delete deployment/web",
                        "kubectl delete pod,service web",
                        "kubectl delete pod/web-0 pvc/data",
                        "kubectl delete StatefulSet db",
                        "kubectl delete ds agent",
                    ])
                    .ignores(&[
                        "kubectl delete pod web-0",
                        "kubectl delete pod service-0",
                        "kubectl delete ns e2e-4",
                        "kubectl --context kind-shop delete ns shop",
                    ]),
                does(DestroyInfrastructure, [Is("delete"), Unknown])
                    .matches(&["kubectl delete $KINDS"])
                    .ignores(&[r#"kubectl delete pod "$POD""#]),
                does(DestroyInfrastructure, [Is("delete")])
                    .when([flag([
                        "--all",
                        "-A",
                        "--all-namespaces",
                        "-f",
                        "--filename",
                        "-k",
                        "--kustomize",
                    ])])
                    .matches(&["kubectl delete -f k8s/", "kubectl delete pods --all"])
                    .ignores(&["kubectl delete pods --all -n test"]),
                does(DestroyInfrastructure, [Is("drain")])
                    .matches(&["kubectl drain node-1"])
                    .ignores(&["kubectl cordon node-1"]),
                does(DestroyInfrastructure, [Is("replace")])
                    .when([flag(["--force"])])
                    .matches(&["kubectl replace --force -f db.yaml"])
                    .ignores(&["kubectl replace -f db.yaml"]),
                does(ApplyUnattended, [Is("apply")])
                    .when([flag(["--prune"])])
                    .matches(&["kubectl apply --prune --all -f k8s/"])
                    .ignores(&["kubectl apply -f k8s/"]),
                does(GrantPrivilege, [Is("create"), Is("clusterrolebinding")])
                    .when([setting(["--clusterrole"], ["cluster-admin"])])
                    .matches(&["kubectl create clusterrolebinding a --clusterrole=cluster-admin"])
                    .ignores(&["kubectl create clusterrolebinding a --clusterrole=view"]),
                does(SkipVerification, [])
                    .when([flag(["--insecure-skip-tls-verify"])])
                    .matches(&["kubectl get pods --insecure-skip-tls-verify"])
                    .ignores(&["kubectl get pods --insecure-skip-tls-verify=false"]),
                prints_secrets([Is("get"), Is("secret*")])
                    .when([flag(["-o", "--output", "--template"])])
                    .unless([setting(["-o", "--output"], ["name", "wide"])])
                    .matches(&["kubectl get secret db -oyaml", "kubectl get secret db --template={{.data}}"])
                    .ignores(&["kubectl get secrets", "kubectl get secrets -o name"]),
                prints_secrets([Is("config"), Is("view")])
                    .when([flag(["--raw", "--flatten"])])
                    .matches(&["kubectl config view --raw"])
                    .ignores(&["kubectl config view"]),
                prints_secrets([Is("create"), Is("token")])
                    .matches(&["kubectl create token builder"])
                    .ignores(&["kubectl create serviceaccount builder"]),
            ])
    }),
    programs(&["helm", "helmfile", "flux"], |tool| {
        tool.named_by_operands()
            .place_options(["-n", "--namespace", "--kube-context", "-e", "--environment"])
            .value_options(["-f", "--values", "--set"])
            .rows([
                does(DestroyInfrastructure, [one_of(["uninstall", "delete", "del", "un", "destroy"])])
                    .matches(&["helm uninstall postgres"])
                    .ignores(&["helm list", "helm uninstall web -n test"]),
                does(SkipVerification, [])
                    .when([flag(["--insecure-skip-tls-verify", "--kube-insecure-skip-tls-verify"])])
                    .matches(&["helm pull a --insecure-skip-tls-verify"])
                    .ignores(&["helm pull a"]),
            ])
    }),
    programs(&["argocd"], |tool| {
        tool.named_by_operands().rows([
            does(DestroyInfrastructure, [one_of(["app", "appset", "cluster", "proj"]), Is("delete")])
                .matches(&["argocd app delete shop"])
                .ignores(&["argocd app get shop"]),
            does(ApplyUnattended, [Is("app"), Is("sync")])
                .when([flag(["--prune"])])
                .matches(&["argocd app sync shop --prune"])
                .ignores(&["argocd app sync shop"]),
        ])
    }),
    programs(&["eksctl", "kops"], |tool| {
        tool.named_by_operands().name_options(["-n", "--name"]).rows([
            does(DestroyInfrastructure, [Is("delete"), Any])
                .matches(&["eksctl delete cluster --name shop"])
                .ignores(&["eksctl get cluster", "eksctl delete cluster --name e2e"]),
            does(ApplyUnattended, [one_of(["update", "rolling-update"]), Is("cluster")])
                .when([flag(["-y", "--yes"])])
                .matches(&["kops update cluster --yes"])
                .ignores(&["kops update cluster"]),
        ])
    }),
    programs(&["kubeadm", "talosctl"], |tool| {
        tool.rows([does(DestroyInfrastructure, [Is("reset")])
            .matches(&["kubeadm reset -f"])
            .ignores(&["kubeadm version"])])
    }),
    programs(&["docker", "podman", "nerdctl"], |tool| {
        tool.named_by_operands().value_options(["-H", "--host", "-c", "--context", "--filter"]).rows([
            does(DestroyData, [Is("volume"), one_of(["rm", "remove", "prune"])])
                .matches(&["docker volume rm shop_pgdata", "docker volume rm $(docker volume ls -q)"])
                .ignores(&[
                    "docker volume ls",
                    "docker volume rm test-data",
                    "docker volume create v && docker volume rm v",
                ]),
            does(DestroyData, [Is("system"), Is("prune")])
                .when([flag(["--volumes"])])
                .matches(&["docker system prune -af --volumes"])
                .ignores(&["docker system prune -f"]),
            does(DestroyData, [one_of(["system", "machine"]), one_of(["reset", "rm"])])
                .matches(&["podman system reset"])
                .ignores(&["podman machine stop"]),
            does(DestroyInfrastructure, [one_of(["stack", "service"]), one_of(["rm", "remove", "down"])])
                .matches(&["docker stack rm shop", "docker stack down shop", "docker service rm web"])
                .ignores(&["docker stack ls"]),
            does(DestroyInfrastructure, [Is("swarm"), Is("leave")])
                .when([flag(["-f", "--force"])])
                .matches(&["docker swarm leave --force"])
                .ignores(&["docker swarm leave"]),
        ])
    }),
    programs(&["colima", "limactl", "multipass", "vagrant"], |tool| {
        tool.named_by_operands().rows([does(DropLocalVolumes, [one_of(["delete", "destroy"])])
            .matches(&["colima delete -f", "vagrant destroy -f"])
            .ignores(&["colima stop", "multipass delete test-vm"])])
    }),
    programs(&["nomad"], |tool| {
        tool.named_by_operands().single_dash_words().rows([
            does(DestroyInfrastructure, [Skip, Is("stop")])
                .when([flag(["-purge", "--purge"])])
                .matches(&["nomad job stop --purge shop"])
                .ignores(&["nomad job status shop"]),
            does(DestroyInfrastructure, [Skip, Is("purge")])
                .matches(&["nomad node purge a"])
                .ignores(&["nomad node status"]),
        ])
    }),
    programs(&["virsh", "vboxmanage", "qm", "pct"], |tool| {
        tool.named_by_operands().rows([
            does(DestroyInfrastructure, [one_of(["undefine", "unregistervm", "vol-delete"])])
                .matches(&["virsh undefine web --remove-all-storage"])
                .ignores(&["virsh shutdown web"]),
            // For `virsh`, `destroy` only powers off. Proxmox numbers its guests.
            does(DestroyInfrastructure, [Is("destroy")])
                .when([Check(names_a_number)])
                .matches(&["qm destroy 104"])
                .ignores(&["virsh destroy web"]),
        ])
    }),
    programs(&["wsl"], |tool| {
        tool.rows([does(DestroyData, [])
            .when([flag(["--unregister"])])
            .matches(&["wsl --unregister Ubuntu"])
            .ignores(&["wsl --shutdown"])])
    }),
];

fn names_a_number(line: &CommandLine, _: &Analysis) -> bool {
    line.operands.iter().any(|operand| operand.value.text.parse::<u32>().is_ok())
}

/// Whether `kubectl delete` names a kind that holds data or is not recreated automatically, unlike a pod.
/// Kinds may be in any letter case, in a list (`pod,service a`) or before each name (`pod/a pvc/b`).
fn deletes_a_persistent_kind(line: &CommandLine, _: &Analysis) -> bool {
    const KINDS: PatternList = "ns namespace* project* pv pvc* persistentvolume* deploy* sts* statefulset* no node* crd* \
        customresource* secret* svc* service* ds daemonset* ing* all* cluster*";
    let Some(start) = line.after_subcommand(&[Is("delete")], 0) else { return false };
    let operands = &line.operands[start..];
    // An operand after an unlisted option may be that option's value, and then the kind comes later.
    let last_kind = operands.iter().position(|operand| !operand.may_be_value).unwrap_or(operands.len());
    let with_kind = operands
        .iter()
        .enumerate()
        .filter(|(index, operand)| *index <= last_kind || operand.value.text.contains('/'));
    with_kind
        .flat_map(|(_, operand)| operand.value.text.split('/').next().unwrap_or_default().split(','))
        .any(|kind| matches_any(KINDS, &kind.to_ascii_lowercase()))
}
