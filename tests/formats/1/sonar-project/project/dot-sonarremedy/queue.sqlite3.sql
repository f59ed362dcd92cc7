BEGIN TRANSACTION;
CREATE TABLE answers (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY, received DOUBLE PRECISION NOT NULL, due DOUBLE PRECISION, data TEXT NOT NULL);
INSERT INTO "deliveries" VALUES('32447a34b91f693d79db519b2d13db3f379fff97bc7d06bc894ce7c917bbf610',1.79831325769006633756e+09,NULL,'{"id":"32447a34b91f693d79db519b2d13db3f379fff97bc7d06bc894ce7c917bbf610","project":"shop"}');
CREATE TABLE dismissals (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE events (
    run TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, kind TEXT NOT NULL, findings TEXT NOT NULL, text TEXT NOT NULL);
CREATE TABLE findings (
    run TEXT, id TEXT, outcome TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "findings" VALUES('ee17','72bf64865f','pending','{"id":"72bf64865f","finding":{"rule":"python:S1940","message":"Write this with !=.","path":"src/alpha.py","span":{"line":2,"end_line":2,"column":11,"end_column":21},"severity":"MINOR","tool":"sonar","key":"K000000003","created":1735689602.0,"facets":["CODE_SMELL"],"explanation":"A negated comparison\n\nA negated comparison slows a reader down.\n\n```\nif a < b:\n    pass\n```"},"line":2}');
INSERT INTO "findings" VALUES('ee17','f2ccdc119e','pending','{"id":"f2ccdc119e","finding":{"rule":"python:S1940","message":"Write this with !=.","path":"src/beta.py","span":{"line":2,"end_line":2,"column":11,"end_column":21},"severity":"MINOR","tool":"sonar","key":"K000000004","created":1735689602.0,"facets":["CODE_SMELL"],"explanation":"A negated comparison\n\nA negated comparison slows a reader down.\n\n```\nif a < b:\n    pass\n```"},"line":2}');
INSERT INTO "findings" VALUES('ee17','e5cbd37e7d','pending','{"id":"e5cbd37e7d","finding":{"rule":"python:S1940","message":"Write this with !=.","path":"src/gamma.py","span":{"line":2,"end_line":2,"column":11,"end_column":21},"severity":"MINOR","tool":"sonar","key":"K000000005","created":1735689602.0,"facets":["CODE_SMELL"],"explanation":"A negated comparison\n\nA negated comparison slows a reader down.\n\n```\nif a < b:\n    pass\n```"},"line":2}');
CREATE TABLE fixes (run TEXT, id TEXT, state TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE flagged (id TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "flagged" VALUES('K000000003','{"id":"K000000003","rule":"python:S1940","path":"src/alpha.py","lines":[2],"revision":"1a59468e56da32a3f646cdbb9552c1ef99e4e6c6","reported":1735689602.0,"on_main":true}');
INSERT INTO "flagged" VALUES('K000000004','{"id":"K000000004","rule":"python:S1940","path":"src/beta.py","lines":[2],"revision":"1a59468e56da32a3f646cdbb9552c1ef99e4e6c6","reported":1735689602.0,"on_main":true}');
INSERT INTO "flagged" VALUES('K000000005','{"id":"K000000005","rule":"python:S1940","path":"src/gamma.py","lines":[2],"revision":"1a59468e56da32a3f646cdbb9552c1ef99e4e6c6","reported":1735689602.0,"on_main":true}');
CREATE TABLE format (version INTEGER PRIMARY KEY);
INSERT INTO "format" VALUES(1);
CREATE TABLE leases (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE lessons (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE pulses (run TEXT PRIMARY KEY, stop INTEGER NOT NULL, data TEXT NOT NULL);
CREATE TABLE reach (run TEXT, path TEXT, data TEXT NOT NULL, PRIMARY KEY (run, path));
CREATE TABLE runs (id TEXT PRIMARY KEY, used DOUBLE PRECISION NOT NULL, data TEXT NOT NULL);
INSERT INTO "runs" VALUES('ee17',1.79831325818212938308e+09,'{"id":"ee17","created":1798313258.1019857,"root":"@root@/project","folder":"","start_branch":"main","bases":["1a59468e56da32a3f646cdbb9552c1ef99e4e6c6"],"source_key":"1d92e33575","settings":{"export":[],"analyzer":[],"analyzer_output":[],"fixer":[],"sonar_url":"http://@sonar@","sonar_project":"shop","sonar_organization":null,"sonar_branch":null,"sonar_pull_request":null,"new_code":false,"token_env":"SONAR_TOKEN","pat_env":null,"scan":[],"scratch_project":null,"scan_real_project":false,"until_gate":false,"typesafe":false,"checks":null,"executables":{},"check":[],"final_check":[],"test_report":[],"red_marker":[],"format":[],"commit_message":null,"setup":[],"copy":[],"pass_env":[],"check_timeout":1800.0,"worktree_root":null,"api_base":null,"api_key_env":null,"answer_format":"rewrite","max_answer_tokens":null,"temperature":null,"workers":8,"attempts":3,"retry_failed":false,"job_size":8,"model_timeout":180.0,"max_cost":null,"max_tokens":null,"max_requests":null,"price":null,"conventions":null,"remote":"origin","github_url":null,"github_repo":null,"kinds":[],"rule":[],"path":[],"severity":[],"limit":null,"batch":null,"review":"risky"},"worktree":"@root@/home/.cache/sonarremedy/ee17-01fa85/project","status":"awaiting_proposals","message":"3 findings to go.","notes":["Uncommitted work (1 path) is left alone and not included in the run."],"scanned_base":"1a59468e56da32a3f646cdbb9552c1ef99e4e6c6","sonar":{"analysed":"2025-01-01 00:00:02+00:00","gate":[{"metric":"new_violations","comparator":"GT","threshold":0.0},{"metric":"new_coverage","comparator":"LT","threshold":80.0},{"metric":"new_duplicated_lines_density","comparator":"GT","threshold":3.0}],"sizes":{"coverage":100.0,"duplicated_lines_density":0.0},"kinds":["smells","security","hotspots","coverage","duplication"]},"steps":{}}');
CREATE TABLE sightings (
    target TEXT, revision TEXT, analysed DOUBLE PRECISION, keys TEXT NOT NULL, PRIMARY KEY (target, revision));
INSERT INTO "sightings" VALUES('project shop','1a59468e56da32a3f646cdbb9552c1ef99e4e6c6',1735689602.0,'K000000004 K000000005 K000000003');
CREATE TABLE spend (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE suites (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE tasks (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE INDEX findings_by_outcome ON findings (run, outcome);
CREATE INDEX fixes_by_state ON fixes (run, state);
CREATE INDEX events_by_kind ON events (run, kind);
COMMIT;
