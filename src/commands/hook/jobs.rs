pub(crate) use ccaudit_agent::wiring::Jobs;
