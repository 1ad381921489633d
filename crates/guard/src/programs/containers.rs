//! Commands that run in a container, and containers that reach out to the host.

use super::Arguments;
use crate::analysis::Analysis;
use crate::effect::{Act, Effect};
use crate::places::{Site, normal};
use crate::value::Value;
use crate::wildcard::{listed, mentions};

const RUN_VALUED: &str = "-e -v -p -u -w -m -h -l --env --env-file --volume --volumes-from --mount --publish --user --workdir --name \
    --network --net --pid --ipc --entrypoint --platform --cap-add --cap-drop --device --label --memory --cpus --gpus --restart \
    --add-host --security-opt --tmpfs --hostname --pull --shm-size --ulimit --health-* --index";

pub(super) fn docker(analysis: &mut Analysis, name: &str, words: &[Value]) -> Value {
    const OUTER_VALUED: &str =
        "-f -p -H -c --file --project-name --project-directory --profile --env-file --context --host";
    let mut outer = Arguments::leading(words, OUTER_VALUED);
    let is_compose = name == "docker-compose" || outer.word(0) == "compose";
    if listed("compose container", outer.word(0)) {
        outer = Arguments::leading(outer.after(1), OUTER_VALUED);
    }
    let arguments = Arguments::leading(outer.after(1), RUN_VALUED);
    let command: Vec<Value> =
        arguments.value("--entrypoint").into_iter().chain(arguments.after(1)).cloned().collect();
    match outer.word(0) {
        "exec" => within(analysis, Site::Container, arguments.word(0), &command),
        "run" | "create" => {
            let mounts = mounts(analysis, &arguments);
            let is_host = |option| arguments.value(option).is_some_and(|value| value.text == "host");
            let opens_host =
                mounts.iter().any(|(_, ours, writable)| *writable && listed("/ /etc /root /boot /dev", ours));
            if opens_host || arguments.has("--privileged") && is_host("--pid") {
                analysis.note(Effect::Act(Act::RootShell));
            } else if arguments.has("--privileged")
                || mounts.iter().any(|(_, ours, _)| ours.ends_with("docker.sock"))
            {
                analysis.note(Effect::Act(Act::Elevate));
            }
            analysis.elsewhere(if is_compose { Site::Container } else { Site::Throwaway }, |analysis| {
                analysis.state.mounts = mounts.into_iter().map(|(inside, ours, _)| (inside, ours)).collect();
                arguments.values("-w --workdir").for_each(|folder| analysis.change_folder(folder));
                analysis.invoke(&command)
            })
        }
        "down" if Arguments::parse(outer.after(1), "").has("-v --volumes") => {
            let is_live = mentions("prod production live", &Value::joined(words, " ").text)
                || analysis.state.site == Site::Remote;
            analysis.note(Effect::Act(if is_live { Act::DestroyData } else { Act::DropLocalVolumes }));
            Value::unknown()
        }
        _ => Value::unknown(),
    }
}

/// Each folder inside, the folder of ours that it is, and whether it can be written.
fn mounts(analysis: &Analysis, arguments: &Arguments) -> Vec<(String, String, bool)> {
    let volumes = arguments.values("-v --volume").filter_map(|volume| {
        let mut parts = volume.text.split(':');
        Some((parts.next()?, parts.next()?, parts.next() != Some("ro")))
    });
    let binds = arguments.values("--mount").filter_map(|mount| {
        let field = |names| {
            mount.text.split(',').filter_map(|it| it.split_once('=')).find(|(name, _)| listed(names, name))
        };
        Some((field("src source")?.1, field("dst target destination")?.1, !mount.text.contains("readonly")))
    });
    let ours = volumes.chain(binds).filter(|(ours, ..)| ours.starts_with(['/', '.'])).take(64);
    ours.map(|(ours, inside, writable)| (normal(inside), normal(&analysis.absolute(ours)), writable))
        .collect()
}

pub(super) fn kubectl(analysis: &mut Analysis, _: &str, words: &[Value]) -> Value {
    let arguments = Arguments::parse(words, "-n -c --namespace --container --context --kubeconfig");
    let (own, command) =
        words.split_at(words.iter().position(|word| word.text == "--").unwrap_or(words.len()));
    match arguments.word(0) {
        "exec" => within(
            analysis,
            Site::Container,
            &Value::joined(own, " ").text,
            command.get(1..).unwrap_or_default(),
        ),
        "run" => within(analysis, Site::Throwaway, "", command.get(1..).unwrap_or_default()),
        _ => Value::unknown(),
    }
}

fn within(analysis: &mut Analysis, site: Site, target: &str, command: &[Value]) -> Value {
    analysis.elsewhere(site, |analysis| {
        // What the container is called says whether its data is for keeping.
        analysis.assign("CONTAINER_ENV", Value::known(target));
        analysis.invoke(command)
    })
}
