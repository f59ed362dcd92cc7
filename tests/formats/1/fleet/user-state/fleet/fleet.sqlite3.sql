BEGIN TRANSACTION;
CREATE TABLE allowance (id INTEGER PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "allowance" VALUES(1,'{"limits":{"max_cost":25.0,"requests_per_minute":600.0}}');
CREATE TABLE answers (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "answers" VALUES('db4ccfe819','01798315017200562474-9f9b8c4f','{"verdict":"approve","fixes":["813841bc4f"]}');
CREATE TABLE checkpoint_writes (
    run TEXT, checkpoint TEXT, task TEXT, position INTEGER, data TEXT NOT NULL,
    PRIMARY KEY (run, checkpoint, task, position));
INSERT INTO "checkpoint_writes" VALUES('db4ccfe819','1f201667-ad2d-6c1e-8006-eae118c7af1d','09e91b9c-d848-821b-0223-5ffa5d42d3b0',-3,'msgpack:kq1fX2ludGVycnVwdF9fkcdgApOvbGFuZ2dyYXBoLnR5cGVzqUludGVycnVwdIOldmFsdWWnYmxvY2tlZKJpZNkgNTk0YjNiZDY5NWRkNzA1MDRhNDBmMjFiY2MzNGE4M2GvcmVzcG9uc2Vfc2NoZW1hwA==');
CREATE TABLE checkpoints (run TEXT PRIMARY KEY, id TEXT NOT NULL, data TEXT NOT NULL);
INSERT INTO "checkpoints" VALUES('db4ccfe819','1f201667-ad2d-6c1e-8006-eae118c7af1d','msgpack:koehdgSidHPZIDIwMjYtMTItMjZUMTk6NTY6NDYuMDgzNzY1KzAwOjAwomlk2SQxZjIwMTY2Ny1hZDJkLTZjMWUtODAwNi1lYWUxMThjN2FmMWSuY2hhbm5lbF92YWx1ZXOGpWVwb2NoAqhydW5uYWJsZcKmc3RhdHVzp2Jsb2NrZWSnd29ya2VycwiuX19wcmVnZWxfdGFza3OQr2JyYW5jaDp0bzpodW1hbsCwY2hhbm5lbF92ZXJzaW9uc4upX19zdGFydF9fAqZzdGF0dXMIsGJyYW5jaDp0bzppbnRha2UDp3dvcmtlcnMDsmJyYW5jaDp0bzpiYXNlbGluZQSxYnJhbmNoOnRvOnBsYW5uZXIHpWVwb2NoB6hydW5uYWJsZQeuX19wcmVnZWxfdGFza3MGsWJyYW5jaDp0bzpjb25maXJtCK9icmFuY2g6dG86aHVtYW4IrXZlcnNpb25zX3NlZW6IqV9faW5wdXRfX4CpX19zdGFydF9fgalfX3N0YXJ0X18BpmludGFrZYGwYnJhbmNoOnRvOmludGFrZQKoYmFzZWxpbmWBsmJyYW5jaDp0bzpiYXNlbGluZQOncGxhbm5lcoGxYnJhbmNoOnRvOnBsYW5uZXIGpndvcmtlcoCqaW50ZWdyYXRvcoCnY29uZmlybYGxYnJhbmNoOnRvOmNvbmZpcm0HsHVwZGF0ZWRfY2hhbm5lbHOSr2JyYW5jaDp0bzpodW1hbqZzdGF0dXODpnNvdXJjZaRsb29wpHN0ZXAGp3BhcmVudHOA');
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY, received DOUBLE PRECISION NOT NULL, due DOUBLE PRECISION, data TEXT NOT NULL);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE events (
    run TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, kind TEXT NOT NULL, findings TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES('db4ccfe819',1.79831500596973586081e+09,'sample','','{"pending": 1, "fixed": 2}');
INSERT INTO "events" VALUES('db4ccfe819',1.79831500608520483967e+09,'sample','','{"fixed": 2, "blocked": 1}');
CREATE TABLE findings (
    run TEXT, id TEXT, outcome TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "findings" VALUES('db4ccfe819','3f6433173f','blocked','{"id":"3f6433173f","finding":{"rule":"F401","message":"`plugin` imported but unused","path":"boxes.py","span":{"line":1,"end_line":1,"column":7,"end_column":13},"tool":"ruff"},"line":1,"outcome":"blocked","fix":"813841bc4f","watched":true,"own_fix":{"edits":[{"lines":[1],"edit":{"start":0,"end":14,"text":""}}],"safe":true}}');
INSERT INTO "findings" VALUES('db4ccfe819','20284cb5de','fixed','{"id":"20284cb5de","finding":{"rule":"UP004","message":"Class `Box` inherits from `object`","path":"boxes.py","span":{"line":4,"end_line":4,"column":10,"end_column":16},"tool":"ruff"},"line":4,"outcome":"fixed","fix":"dafec20503","watched":true,"own_fix":{"edits":[{"lines":[4],"edit":{"start":9,"end":17,"text":""}}],"safe":true}}');
INSERT INTO "findings" VALUES('db4ccfe819','b88e556c04','fixed','{"id":"b88e556c04","finding":{"rule":"F541","message":"f-string without any placeholders","path":"names.py","span":{"line":2,"end_line":2,"column":11,"end_column":19},"tool":"ruff"},"line":2,"outcome":"fixed","fix":"ef8c8edef3","watched":true,"own_fix":{"edits":[{"lines":[2],"edit":{"start":11,"end":19,"text":"ImhlbGxvIg=="}}],"safe":true}}');
CREATE TABLE fixes (run TEXT, id TEXT, state TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "fixes" VALUES('db4ccfe819','813841bc4f','parked','{"id":"813841bc4f","job":"725d1af7fe","patches":[{"path":"boxes.py","hunks":[{"removed":[1],"added":[],"above":0,"below":2}]}],"findings":["3f6433173f"],"rules":["F401"],"origin":"analyzer","created":1798315005,"diff":"--- a/boxes.py\n+++ b/boxes.py\n@@ -1,4 +1,3 @@\n-import plugin\n \n \n class Box(object):\n","risks":["removes the import of `plugin`, which may have effects"],"reach":"executed","state":"parked","held":true,"position":6,"evidence":["locally_verified","analyzer_confirmed"]}');
INSERT INTO "fixes" VALUES('db4ccfe819','dafec20503','proven','{"id":"dafec20503","job":"725d1af7fe","patches":[{"path":"boxes.py","hunks":[{"removed":[4],"added":["Y2xhc3MgQm94Ogo="],"above":3,"below":5}]}],"findings":["20284cb5de"],"rules":["UP004"],"origin":"analyzer","created":1798315005,"diff":"--- a/boxes.py\n+++ b/boxes.py\n@@ -1,5 +1,5 @@\n import plugin\n \n \n-class Box(object):\n+class Box:\n     size = 1\n","reach":"executed","state":"proven","position":4,"evidence":["locally_verified","analyzer_confirmed"],"commit":"ec420c931408a47a1fded643139d1be2ee8fcae7"}');
INSERT INTO "fixes" VALUES('db4ccfe819','ef8c8edef3','proven','{"id":"ef8c8edef3","job":"ca9a63f213","patches":[{"path":"names.py","hunks":[{"removed":[2],"added":["ICAgIHJldHVybiAiaGVsbG8iCg=="],"above":1,"below":0}]}],"findings":["b88e556c04"],"rules":["F541"],"origin":"analyzer","created":1798315005,"diff":"--- a/names.py\n+++ b/names.py\n@@ -1,2 +1,2 @@\n def greet():\n-    return f\"hello\"\n+    return \"hello\"\n","reach":"executed","state":"proven","position":5,"evidence":["locally_verified","analyzer_confirmed"],"commit":"ab3f5ce2c6c454bee25140af6ddb6e5255d1f101"}');
CREATE TABLE flagged (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE format (version INTEGER PRIMARY KEY);
INSERT INTO "format" VALUES(1);
CREATE TABLE holds (
    id TEXT PRIMARY KEY, member TEXT NOT NULL, input INTEGER NOT NULL, output INTEGER NOT NULL,
    cost DOUBLE PRECISION NOT NULL);
CREATE TABLE leases (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE lessons (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE members (
    key TEXT PRIMARY KEY, name TEXT UNIQUE NOT NULL, state TEXT NOT NULL, unsent INTEGER NOT NULL,
    worker TEXT NOT NULL, holder TEXT NOT NULL, run TEXT NOT NULL, data TEXT NOT NULL);
INSERT INTO "members" VALUES('db4ccf','remotes/cart','blocked',0,'','','db4ccfe819','{"key":"db4ccf","order":{"url":"file:///remotes/cart.git","settings":{"check":["python check.py"]}},"state":"blocked","message":"A person must decide on 1 finding.","sent":1,"anew":false,"run":"db4ccfe819","outcomes":{"fixed":2,"pending":0,"blocked":1,"deferred":0,"failed":0,"dismissed":0,"skipped":0},"pushed":"ab3f5ce2c6c454bee25140af6ddb6e5255d1f101","log":["Cloning","Running the analyzer","Baseline: running the checks on the untouched code","Baseline: breaking the flagged files, to see the checks fail","Baseline: learning which statements the checks execute","Proved fixes for 2 findings","Proved fixes for 1 finding, and parked them for review"]}');
CREATE TABLE pulses (run TEXT PRIMARY KEY, stop INTEGER NOT NULL, data TEXT NOT NULL);
INSERT INTO "pulses" VALUES('db4ccfe819',0,'{"at":1798315005.9696457,"activity":{"integrator":"checking 2 fixes"}}');
CREATE TABLE reach (run TEXT, path TEXT, data TEXT NOT NULL, PRIMARY KEY (run, path));
INSERT INTO "reach" VALUES('db4ccfe819','boxes.py','{"path":"boxes.py","level":"statements","loaded":true}');
INSERT INTO "reach" VALUES('db4ccfe819','names.py','{"path":"names.py","level":"statements","loaded":true}');
CREATE TABLE reports (digest TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE runs (id TEXT PRIMARY KEY, used DOUBLE PRECISION NOT NULL, data TEXT NOT NULL);
INSERT INTO "runs" VALUES('db4ccfe819',1.7983150060830621719e+09,'{"id":"db4ccfe819","created":1798315004.6283424,"root":"@root@/disk0/worker-host-331eb3/c932/clone/repository","folder":"","start_branch":"main","bases":["fa932c538a6ea5279a03c53941604b5112979d30"],"source_key":"18502e33e4","settings":{"export":[],"analyzer":[],"analyzer_output":[],"fixer":[],"sonar_url":null,"sonar_project":null,"sonar_organization":null,"sonar_branch":null,"sonar_pull_request":null,"new_code":false,"token_env":"SONAR_TOKEN","pat_env":null,"scan":[],"scratch_project":null,"scan_real_project":false,"until_gate":false,"typesafe":false,"checks":null,"executables":{},"check":["python check.py"],"final_check":[],"test_report":[],"red_marker":[],"format":[],"commit_message":null,"setup":[],"copy":[],"pass_env":[],"check_timeout":1800.0,"worktree_root":"@root@/disk0/worker-host-331eb3/c932/worktrees","model":[],"model_command":null,"api_base":null,"api_key_env":null,"answer_format":"rewrite","max_answer_tokens":null,"temperature":null,"workers":8,"attempts":3,"retry_failed":false,"job_size":8,"model_timeout":180.0,"max_cost":null,"max_tokens":null,"max_requests":null,"price":null,"conventions":null,"remote":"origin","github_url":null,"github_repo":null,"kinds":[],"rule":[],"path":[],"severity":[],"limit":null,"batch":null,"review":"risky"},"worktree":"@root@/disk0/worker-host-331eb3/c932/worktrees/db4ccfe819-dce016/repository","status":"blocked","message":"A person must decide on 1 finding.","scanned_base":"fa932c538a6ea5279a03c53941604b5112979d30","baseline":{"checks_key":"204ece2ea2","seconds":0.04976932999989003,"usual_lines":[],"churn":[]},"published":"ab3f5ce2c6c454bee25140af6ddb6e5255d1f101","work_seconds":0.2094598280000355,"check_runs":5}');
CREATE TABLE sightings (
    target TEXT, revision TEXT, analysed DOUBLE PRECISION, keys TEXT NOT NULL, PRIMARY KEY (target, revision));
CREATE TABLE spend (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE suites (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE tasks (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE workers (id TEXT PRIMARY KEY, expires DOUBLE PRECISION NOT NULL);
CREATE INDEX findings_by_outcome ON findings (run, outcome);
CREATE INDEX fixes_by_state ON fixes (run, state);
CREATE INDEX events_by_kind ON events (run, kind);
CREATE INDEX members_by_state ON members (state, unsent);
COMMIT;
