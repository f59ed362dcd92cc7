BEGIN TRANSACTION;
CREATE TABLE answers (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY, received DOUBLE PRECISION NOT NULL, due DOUBLE PRECISION, data TEXT NOT NULL);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE events (
    run TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, kind TEXT NOT NULL, findings TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES('7353',1.79831333909295701975e+09,'sample','','{"pending": 2}');
CREATE TABLE findings (
    run TEXT, id TEXT, outcome TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "findings" VALUES('7353','c7ac20ab98','pending','{"id":"c7ac20ab98","finding":{"rule":"E722","message":"Do not use bare `except`","path":"parser0.py","span":{"line":4,"end_line":4,"column":4,"end_column":10},"tool":"ruff"},"line":4,"watched":true}');
INSERT INTO "findings" VALUES('7353','e8d2bc6415','pending','{"id":"e8d2bc6415","finding":{"rule":"E722","message":"Do not use bare `except`","path":"parser1.py","span":{"line":4,"end_line":4,"column":4,"end_column":10},"tool":"ruff"},"line":4,"watched":true}');
CREATE TABLE fixes (run TEXT, id TEXT, state TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE flagged (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE format (version INTEGER PRIMARY KEY);
INSERT INTO "format" VALUES(1);
CREATE TABLE leases (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "leases" VALUES('7353','ed32bf489f','{"job":"ed32bf489f","path":"parser0.py","findings":["c7ac20ab98"],"attempt_id":"ed32bf489f-1","token":"de4d4792858967f3a85375122be96e28","context_fingerprint":"3966778b84","before_sha256":"f37ebefa9543a497782af8da0f278d699f6cf26878243a8913d7c3209c79e545","expires":4951913339.076799}');
INSERT INTO "leases" VALUES('7353','394416a9e4','{"job":"394416a9e4","path":"parser1.py","findings":["e8d2bc6415"],"attempt_id":"394416a9e4-1","token":"67a9b93db5a3fe145f31bae5e0a7415f","context_fingerprint":"f9361ae6c4","before_sha256":"f37ebefa9543a497782af8da0f278d699f6cf26878243a8913d7c3209c79e545","expires":4951913339.087133}');
CREATE TABLE lessons (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE pulses (run TEXT PRIMARY KEY, stop INTEGER NOT NULL, data TEXT NOT NULL);
INSERT INTO "pulses" VALUES('7353',0,'{"at":1798313338.775838,"activity":{}}');
CREATE TABLE reach (run TEXT, path TEXT, data TEXT NOT NULL, PRIMARY KEY (run, path));
INSERT INTO "reach" VALUES('7353','parser0.py','{"path":"parser0.py","level":"statements","loaded":true}');
INSERT INTO "reach" VALUES('7353','parser1.py','{"path":"parser1.py","level":"statements","loaded":true}');
CREATE TABLE runs (id TEXT PRIMARY KEY, used DOUBLE PRECISION NOT NULL, data TEXT NOT NULL);
INSERT INTO "runs" VALUES('7353',1.79831333908799266812e+09,'{"id":"7353","created":1798313337.4977171,"root":"@root@/project","folder":"","start_branch":"main","bases":["7fb8b9ce176901cc994611fb13af9e8acc0b3c0b"],"source_key":"18502e33e4","settings":{"export":[],"analyzer":[],"analyzer_output":[],"fixer":[],"sonar_url":null,"sonar_project":null,"sonar_organization":null,"sonar_branch":null,"sonar_pull_request":null,"new_code":false,"token_env":"SONAR_TOKEN","pat_env":null,"scan":[],"scratch_project":null,"scan_real_project":false,"until_gate":false,"typesafe":false,"checks":null,"executables":{},"check":["python check.py"],"final_check":[],"test_report":[],"red_marker":[],"format":[],"commit_message":null,"setup":[],"copy":[],"pass_env":[],"check_timeout":1800.0,"worktree_root":null,"model":[],"model_command":null,"api_base":null,"api_key_env":null,"answer_format":"rewrite","max_answer_tokens":null,"temperature":null,"workers":8,"attempts":3,"retry_failed":false,"job_size":8,"model_timeout":180.0,"max_cost":null,"max_tokens":null,"max_requests":null,"price":null,"conventions":null,"remote":"origin","github_url":null,"github_repo":null,"kinds":[],"rule":[],"path":[],"severity":[],"limit":null,"batch":null,"review":"none"},"worktree":"@root@/home/.cache/sonarremedy/7353-998cb0/project","status":"awaiting_proposals","message":"No model is named for 2 findings. Give --model, or answer the jobs in @root@/project/.sonarremedy/jobs/7353","scanned_base":"7fb8b9ce176901cc994611fb13af9e8acc0b3c0b","baseline":{"checks_key":"64bd85a9ef","seconds":0.030767889999992803,"usual_lines":[],"churn":[]},"published":"7fb8b9ce176901cc994611fb13af9e8acc0b3c0b","check_runs":3}');
CREATE TABLE sightings (
    target TEXT, revision TEXT, analysed DOUBLE PRECISION, keys TEXT NOT NULL, PRIMARY KEY (target, revision));
CREATE TABLE spend (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE suites (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE tasks (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE INDEX findings_by_outcome ON findings (run, outcome);
CREATE INDEX fixes_by_state ON fixes (run, state);
CREATE INDEX events_by_kind ON events (run, kind);
COMMIT;
