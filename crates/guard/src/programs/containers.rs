//! Commands that run in a container, and containers that reach out to the host.

use super::throwaway::Target;
use super::{Arguments, Model, Programs};
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::places::{Site, file_name, normalize};
use crate::value::{ProcessSet, Value};
use crate::wildcard::{PatternList, has_word, matches_any};

pub(super) const PROGRAMS: Programs = &[
    ("sail ddev lando symfony", Model::Custom(local_stack)),
    ("docker podman nerdctl docker-compose podman-compose", Model::Custom(docker)),
    ("kubectl oc", Model::Custom(kubectl)),
];

#[cfg(test)]
pub(super) const EXAMPLES: super::examples::Examples = {
    use crate::Response::Ask;
    &[
        ("ddev lando symfony", "PROGRAM exec dropdb shop", Some((Ask, "destroy-data"))),
        ("sail", "PROGRAM down -v", Some((Ask, "drop-volumes"))),
        (
            "docker podman nerdctl docker-compose podman-compose",
            "PROGRAM exec db dropdb shop",
            Some((Ask, "destroy-data")),
        ),
        ("kubectl oc", "PROGRAM exec db -- dropdb shop", Some((Ask, "destroy-data"))),
    ]
};

const RUN_VALUE_OPTIONS: PatternList = "-e -v -p -u -w -m -h -l --env --env-file --volume --volumes-from --mount --publish --user --workdir --name \
    --network --net --pid --ipc --entrypoint --platform --cap-add --cap-drop --device --label --memory --cpus --gpus --restart \
    --add-host --security-opt --tmpfs --hostname --pull --shm-size --ulimit --health-* --index";

pub(super) fn docker(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    const OUTER_VALUE_OPTIONS: PatternList = "-f -p -H -c --file --project-name --project-directory --profile --env-file --context --host --ansi --progress";
    let mut outer = Arguments::leading(words, OUTER_VALUE_OPTIONS);
    let is_compose = name.ends_with("-compose") || outer.word(0) == "compose";
    if matches_any("compose container", outer.word(0)) {
        outer = Arguments::leading(outer.after(1), OUTER_VALUE_OPTIONS);
    }
    let arguments = Arguments::leading(outer.after(1), RUN_VALUE_OPTIONS);
    let command: Vec<Value> =
        arguments.value("--entrypoint").into_iter().chain(arguments.after(1)).cloned().collect();
    match outer.word(0) {
        "exec" => analysis
            .run_at_site(Site::Container, |analysis| run_inside(analysis, &outer, &arguments, &command)),
        "run" | "create" => {
            let mounts = mounts(analysis, &arguments);
            let is_host = |option| arguments.value(option).is_some_and(|value| value.text == "host");
            let opens_host = mounts
                .iter()
                .any(|(_, ours, writable)| *writable && matches_any("/ /etc /root /boot /dev", ours));
            if opens_host || arguments.has("--privileged") && is_host("--pid") {
                analysis.note(Effect::Act(Act::RootShell));
            } else if arguments.has("--privileged")
                || mounts.iter().any(|(_, ours, _)| ours.ends_with("docker.sock"))
            {
                analysis.note(Effect::Act(Act::Elevate));
            }
            analysis.run_at_site(if is_compose { Site::Container } else { Site::Throwaway }, |analysis| {
                analysis.state.mounts = mounts.into_iter().map(|(inside, ours, _)| (inside, ours)).collect();
                for folder in arguments.values("-w --workdir") {
                    analysis.change_folder(folder);
                }
                run_inside(analysis, &outer, &arguments, &command)
            })
        }
        "down" if Arguments::parse(outer.after(1), "-t").has("-v --volumes --volume") => {
            drop_volumes(analysis, &outer, words);
            Value::unknown()
        }
        "ps" | "ls"
            if !is_compose
                && !Arguments::parse(outer.after(1), "-f").has("-f -l -n --filter --latest --last") =>
        {
            let mut containers = Value::unknown();
            containers.taint.processes = Some(ProcessSet::Everything);
            containers
        }
        "rm" | "kill" if words.iter().any(|word| word.taint.processes.is_some()) => {
            super::system::note_on_host(analysis, Some(Act::KillByName))
        }
        _ => Value::unknown(),
    }
}

/// The name of a Compose project, or else of its last file, which overrides the earlier ones.
fn stack_name(outer: &Arguments) -> Option<&Value> {
    outer.value("-p --project-name").or(outer.value("-f --file"))
}

fn run_inside(analysis: &mut Analysis, outer: &Arguments, arguments: &Arguments, command: &[Value]) -> Value {
    // Only a running container's name is used. An image's name says nothing about which data the command
    // reaches.
    if analysis.state.site == Site::Container {
        let stack = stack_name(outer).map_or("", |name| file_name(&name.text));
        analysis.state.environment_name = Some(format!("{stack} {}", arguments.word(0)).into());
    }
    for setting in arguments.values("-e --env") {
        analysis.assign_from_word(setting);
    }
    analysis.invoke(command)
}

fn drop_volumes(analysis: &mut Analysis, outer: &Arguments, words: &[Value]) {
    let mut target = Target::of_command(analysis, words);
    match stack_name(outer) {
        Some(name) if has_word("ci", file_name(&name.text)) && !target.is_live() => return,
        Some(name) => target.add_place(name),
        None => target.add_variables(analysis, &["COMPOSE_PROJECT_NAME", "COMPOSE_FILE"]),
    }
    if !target.is_disposable(analysis) {
        let is_live = target.is_live() || analysis.state.site == Site::Remote;
        analysis.note(Effect::Act(if is_live { Act::DestroyData } else { Act::DropLocalVolumes }));
    }
}

/// Programs that run a PHP project's own tools, mostly in its containers.
pub(super) fn local_stack(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    match words.first().map_or("", |verb| &verb.text) {
        "down" | "exec" | "run" if name == "sail" => docker(analysis, "docker-compose", words),
        "exec" => analysis.run_at_site(Site::Container, |analysis| analysis.invoke(&words[1..])),
        "artisan" | "console" | "php" | "drush" | "wp" | "mysql" | "mariadb" | "psql" => {
            analysis.run_at_site(Site::Container, |analysis| analysis.invoke(words))
        }
        _ => analysis.unknown_output(),
    }
}

/// A container's bind mounts: the path inside, the path on the host, and whether it is writable.
fn mounts(analysis: &Analysis, arguments: &Arguments) -> Vec<(String, String, bool)> {
    let volumes = arguments.values("-v --volume").filter_map(|volume| {
        let mut parts = volume.text.split(':');
        Some((parts.next()?, parts.next()?, parts.next() != Some("ro")))
    });
    let binds = arguments.values("--mount").filter_map(|mount| {
        let field = |names| {
            mount
                .text
                .split(',')
                .filter_map(|word| word.split_once('='))
                .find(|(name, _)| matches_any(names, name))
        };
        Some((field("src source")?.1, field("dst target destination")?.1, !mount.text.contains("readonly")))
    });
    let ours = volumes.chain(binds).filter(|(ours, ..)| ours.starts_with(['/', '.'])).take(64);
    ours.map(|(ours, inside, writable)| (normalize(inside), normalize(&analysis.absolute(ours)), writable))
        .collect()
}

pub(super) fn kubectl(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-n -c --namespace --container --context --kubeconfig");
    let command = arguments.before_dashes.map_or(&[][..], |count| arguments.after(count));
    let site = match arguments.word(0) {
        "exec" => Site::Container,
        "run" => Site::Throwaway,
        _ => return Value::unknown(),
    };
    // The name of a pod that is started for one command says nothing about which data it reaches.
    let pod = arguments.operands.get(1).filter(|_| site == Site::Container);
    let places: Vec<Value> = arguments.values("-n --namespace --context").chain(pod).cloned().collect();
    analysis.run_at_site(site, |analysis| {
        analysis.state.environment_name = Some(Value::joined(&places, " ").text);
        analysis.invoke(command)
    })
}
