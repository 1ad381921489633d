//! Any bytes as an entry, an archive and a seal.
#![no_main]

use std::ops::ControlFlow;

use ccaudit_trail::{Damage, Filter, Observer, Trail};

struct Silent;

impl Observer for Silent {
    fn progress(&mut self, _: usize, _: usize) {}

    fn damage(&mut self, _: Damage) {}
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let place = tempfile::tempdir().unwrap();
    let trail = Trail { dir: place.path().to_owned() };
    for file in ["2026-04-27T12-34-56-789Z__s.json", "archives/a.zip", "seals/00000001.json"]
        .map(|it| trail.dir.join(it))
    {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, bytes).unwrap();
    }
    let filter = Filter { text: Some("ß".to_owned()), ..Filter::default() };
    trail
        .search(&filter, 5, &mut Silent, |entry| entry.record.message_text(), |_| ControlFlow::Continue(()))
        .unwrap();
    let mut report = trail.report(&Filter::default(), &trail.dir, &mut Silent).unwrap();
    report.add_reviews(|session| session.judge(|_| Vec::new())).unwrap();
    report.write_html(std::io::sink(), "", &[]).unwrap();
    trail.verify(None, &mut Silent).unwrap();
});
