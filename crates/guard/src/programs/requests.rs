//! HTTP requests that destroy something or make it public. Deleting a single record is normal use of an API,
//! and is left alone.

use super::sql::destroys_data;
use super::throwaway::is_throwaway_name;
use crate::analysis::{Analysis, host_of, is_local_host};
use crate::effect::{Act, Effect};
use crate::value::HOLE;
use crate::wildcard::{PatternList, has_word, matches_any};

/// Providers' names for cloud resources. A final `s` is stripped before matching, which is why `redis` is
/// `redi`.
const INFRASTRUCTURE: PatternList = "instance server droplet machine vm virtual-machine virtualmachine bare-metal volume disk \
    block storage database db postgre mysql redi cluster namespace zone bucket snapshot backup load?balancer pod";
/// Names that ordinary web applications use too, so they count only if the host is known.
const HOSTED: PatternList =
    "project org organization app application site service domain repositorie environment";

pub(crate) fn note_delete_request(analysis: &mut Analysis, url: &str) {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let address = address.split_once("://").map_or(address, |(_, rest)| rest).trim_end_matches('/');
    let address = address.split("/destroy").next().unwrap_or_default();
    let (server, path) = address.split_once('/').unwrap_or((address, ""));
    let segments: Vec<&str> = path.split('/').filter(|segment| *segment != "_delete_by_query").collect();
    let name = segments.last().copied().unwrap_or_default();
    if is_throwaway_name(name) || is_throwaway_name(server) {
        return;
    }
    let host = host_of(url);
    let is_remote = !is_local_host(&host);
    let kind = segments.iter().rev().nth(1).map_or("", |kind| kind.trim_end_matches('s'));
    let is_search_index =
        (server.ends_with(":9200") || has_word("elastic* opensearch es", &host)) && segments.len() == 1;
    let is_vector_store = matches_any("*:6333 *:7700 *:8108 *qdrant* *pinecone*", server)
        && matches_any("collection indexe", kind);
    // PostgREST and Firebase delete everything unless a filter or a path narrows the request.
    let is_whole_table =
        matches!(segments[..], ["rest", "v1", _]) && !query.contains('.') && !query.contains(HOLE)
            || host.ends_with(".firebaseio.com") && segments.len() == 1;
    // Without an id, some providers delete every resource that has a given tag.
    let is_whole_kind = name.strip_suffix('s').is_some_and(|kind| matches_any(INFRASTRUCTURE, kind));
    let is_cloud_resource =
        is_whole_kind || matches_any(INFRASTRUCTURE, kind) || matches_any(HOSTED, kind) && host.contains('.');
    let is_repository =
        matches!((server, &segments[..]), ("api.github.com", ["repos", _, _]) | ("repos", [_, _]));
    if name == "_all"
        || name.ends_with('*')
        || path.ends_with("_delete_by_query")
        || is_search_index
        || is_vector_store
        || is_whole_table
    {
        analysis.note(Effect::Act(Act::DestroyData));
    } else if is_repository || is_remote && is_cloud_resource {
        analysis.note(Effect::Act(Act::DestroyInfrastructure));
    }
}

/// Records what a request's body does: destructive SQL, a deletion by path or by GraphQL, or making a
/// repository public.
pub(super) fn note_body(analysis: &mut Analysis, url: &str, body: &str) {
    let host = host_of(url);
    let path = url.split('?').next().unwrap_or_default().trim_end_matches('/');
    let compact = body.to_ascii_lowercase().replace([' ', '"', '\\'], "");
    let act = if matches_any("*:8123 *:8443 */query */sql", path) {
        let fields: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
        let statement = fields["query"].as_str().or(fields["sql"].as_str()).unwrap_or(body);
        (destroys_data(statement, true) && !is_throwaway_name(url)).then_some(Act::DestroyData)
    } else if is_local_host(&host) {
        None
    } else if matches_any("*/destroy */terminate */delete", path) {
        let mut kinds = path.rsplit('/').take(3).map(|kind| kind.trim_end_matches('s'));
        kinds.any(|kind| matches_any(INFRASTRUCTURE, kind)).then_some(Act::DestroyInfrastructure)
    } else if compact.contains("mutation") {
        let mut names = compact.split(|character: char| !character.is_ascii_alphanumeric());
        names.any(is_destructive_mutation).then_some(Act::DestroyInfrastructure)
    } else {
        let is_public = ["private:false", "visibility:public", "visibility=public"]
            .iter()
            .any(|text| compact.contains(text));
        (is_public && matches_any("*/repos/* */api/v4/projects/*", path)).then_some(Act::MakePublic)
    };
    if let Some(act) = act {
        analysis.note(Effect::Act(act));
    }
}

/// Whether a lower-case GraphQL name deletes a resource, like `volumeDelete` or `deleteApp`.
fn is_destructive_mutation(name: &str) -> bool {
    let mut kinds = ["delete", "destroy", "terminate"]
        .into_iter()
        .filter_map(|verb| name.strip_prefix(verb).or(name.strip_suffix(verb)));
    kinds.any(|kind| matches_any(INFRASTRUCTURE, kind) || matches_any(HOSTED, kind))
}
