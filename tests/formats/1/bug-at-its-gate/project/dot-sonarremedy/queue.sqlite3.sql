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
INSERT INTO "pulses" VALUES('5216',0,'{"at":1798313072.9028137,"activity":{}}');
CREATE TABLE reach (run TEXT, path TEXT, data TEXT NOT NULL, PRIMARY KEY (run, path));
CREATE TABLE runs (id TEXT PRIMARY KEY, used DOUBLE PRECISION NOT NULL, data TEXT NOT NULL);
INSERT INTO "runs" VALUES('5216',1.79831307299803829198e+09,'{"id":"5216","created":1798313072.8521783,"root":"@root@/project","folder":"","start_branch":"main","bases":["11842b7355ad4edb84a2b266d19bfbd9ffe6ffad"],"source_key":"653a6d3a7e","settings":{"export":[],"analyzer":[],"analyzer_output":[],"fixer":[],"sonar_url":null,"sonar_project":null,"sonar_organization":null,"sonar_branch":null,"sonar_pull_request":null,"new_code":false,"token_env":"SONAR_TOKEN","pat_env":null,"scan":[],"scratch_project":null,"scan_real_project":false,"until_gate":false,"typesafe":false,"checks":null,"executables":{},"check":["python -m unittest discover -s tests -t ."],"final_check":[],"test_report":[],"red_marker":[],"format":[],"commit_message":null,"setup":[],"copy":[],"pass_env":[],"check_timeout":1800.0,"worktree_root":null,"model":["openai/scripted"],"model_command":null,"api_base":"http://@model@/v1","api_key_env":null,"answer_format":"rewrite","max_answer_tokens":null,"temperature":null,"workers":8,"attempts":3,"retry_failed":false,"job_size":8,"model_timeout":180.0,"max_cost":null,"max_tokens":null,"max_requests":null,"price":null,"conventions":null,"remote":"origin","github_url":null,"github_repo":null,"kinds":[],"rule":[],"path":[],"severity":[],"limit":null,"batch":null,"review":"risky"},"worktree":"@root@/home/.cache/sonarremedy/5216-32f6eb/project","status":"blocked","message":"A person must approve the diagnosis.","kind":"bugfix"}');
CREATE TABLE sightings (
    target TEXT, revision TEXT, analysed DOUBLE PRECISION, keys TEXT NOT NULL, PRIMARY KEY (target, revision));
CREATE TABLE spend (run TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "spend" VALUES('5216','{"requests":2,"input_tokens":821,"output_tokens":112,"unpriced_requests":2,"started":2}');
CREATE TABLE suites (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE tasks (run TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "tasks" VALUES('5216','{"title":"The average of an empty basket crashes","phase":"approval","steps":[{"phase":"investigator","outcome":"DIAGNOSED","summary":"`mean` divides by a length of zero.","at":1798313072.951443,"files":["basket.py:6"],"details":["Approach: Return 0 for no prices.","Risk: Low."],"stewardship":{"queried":[],"stored":[{"text":"Guard each division by a length.","source":"the investigator of run 5216"}]}},{"phase":"architect","outcome":"APPROVED","summary":"The approach stands.","at":1798313072.9745467,"stewardship":{"queried":[],"stored":[],"declined":"It is particular to this bug."}}],"question":{"about":"diagnosis","facts":[["Bug","The average of an empty basket crashes"],["Cause","`mean` divides by a length of zero."],["Files","basket.py:6"],["Fix","Return 0 for no prices."],["Design","APPROVED"],["Risk","Low."],["Test","It is 0. Today it fails with: ZeroDivisionError"],["Tests in","tests/test_basket.py"],["Lesson","Guard each division by a length."],["Approval","Those files are changed, and the fix is proven, on the new branch bugfix/5216-the-average-of-an-empty-basket-crashes. Nothing is pushed."]],"diff":"","step":2},"report":"The average of an empty basket crashes","diagnosis":{"stewardship":{"stored":[{"text":"Guard each division by a length."}]},"root_cause":"`mean` divides by a length of zero.","files":[{"path":"basket.py","first":6,"last":6}],"approach":"Return 0 for no prices.","risk":"Low.","missing_test":{"path":"tests/test_basket.py","description":"It is 0.","fails_with":"ZeroDivisionError"}},"design":{"stewardship":{"declined":"It is particular to this bug."},"assessment":"APPROVED"},"destination":{"branch":"bugfix/5216-the-average-of-an-empty-basket-crashes"},"tests":["tests/test_basket.py"]}');
CREATE INDEX findings_by_outcome ON findings (run, outcome);
CREATE INDEX fixes_by_state ON fixes (run, state);
CREATE INDEX events_by_kind ON events (run, kind);
COMMIT;
