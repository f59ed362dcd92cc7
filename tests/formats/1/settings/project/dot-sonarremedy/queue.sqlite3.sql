BEGIN TRANSACTION;
CREATE TABLE answers (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY, received DOUBLE PRECISION NOT NULL, due DOUBLE PRECISION, data TEXT NOT NULL);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE events (
    run TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, kind TEXT NOT NULL, findings TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE findings (
    run TEXT, id TEXT, outcome TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE fixes (run TEXT, id TEXT, state TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE flagged (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE format (version INTEGER PRIMARY KEY);
INSERT INTO "format" VALUES(1);
CREATE TABLE leases (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE lessons (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE pulses (run TEXT PRIMARY KEY, stop INTEGER NOT NULL, data TEXT NOT NULL);
CREATE TABLE reach (run TEXT, path TEXT, data TEXT NOT NULL, PRIMARY KEY (run, path));
CREATE TABLE runs (id TEXT PRIMARY KEY, used DOUBLE PRECISION NOT NULL, data TEXT NOT NULL);
INSERT INTO "runs" VALUES('2642',1.79831321701416325573e+09,'{"id":"2642","created":1798313216.9112594,"root":"@root@/project","folder":"","start_branch":"main","bases":["313220127aec1525d145bfcee0bda89c8bc41d26"],"source_key":"18502e33e4","settings":{"export":[],"analyzer":[],"analyzer_output":[],"fixer":[],"sonar_url":null,"sonar_project":null,"sonar_organization":null,"sonar_branch":null,"sonar_pull_request":null,"new_code":false,"token_env":"SONAR_TOKEN","pat_env":null,"scan":[],"scratch_project":null,"scan_real_project":false,"until_gate":false,"typesafe":false,"checks":"@root@/project/.sonarremedy/checks.json","executables":{"shop-test":[],"shop-lint":[]},"check":["shop-test","in made: shop-lint"],"final_check":[],"test_report":[],"red_marker":[],"format":[],"commit_message":null,"setup":[],"copy":[],"pass_env":[],"check_timeout":60.0,"worktree_root":null,"api_base":null,"api_key_env":"SHOP_KEY","answer_format":"rewrite","max_answer_tokens":null,"temperature":null,"workers":3,"attempts":3,"retry_failed":false,"job_size":8,"model_timeout":180.0,"max_cost":5.0,"max_tokens":null,"max_requests":null,"price":null,"conventions":null,"remote":"origin","github_url":null,"github_repo":null,"kinds":[],"rule":[],"path":[],"severity":[],"limit":null,"batch":null,"review":"risky"},"worktree":"@root@/home/.cache/sonarremedy/2642-460a86/project","status":"done","message":"There are no findings.","notes":["Uncommitted work (4 paths) is left alone and not included in the run."],"scanned_base":"313220127aec1525d145bfcee0bda89c8bc41d26","steps":{}}');
CREATE TABLE sightings (
    target TEXT, revision TEXT, analysed DOUBLE PRECISION, keys TEXT NOT NULL, PRIMARY KEY (target, revision));
CREATE TABLE spend (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE suites (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE tasks (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE INDEX findings_by_outcome ON findings (run, outcome);
CREATE INDEX fixes_by_state ON fixes (run, state);
CREATE INDEX events_by_kind ON events (run, kind);
COMMIT;
