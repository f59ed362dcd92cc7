BEGIN TRANSACTION;
CREATE TABLE answers (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "answers" VALUES('3fa5','01798313215479724208-a79df8cb','{"verdict":"dismiss","findings":["96cd3a55a8"],"reason":"It is vendored."}');
CREATE TABLE deliveries (
    id TEXT PRIMARY KEY, received DOUBLE PRECISION NOT NULL, due DOUBLE PRECISION, data TEXT NOT NULL);
CREATE TABLE dismissals (id TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "dismissals" VALUES('4d0c0c2909ed416493f08d31d2946453','{"path":"parser2.py","rule":"E722","key":"","symbol":"parse","line_digest":"6eb268faa4","reason":"dismissed by a person: It is generated."}');
CREATE TABLE events (
    run TEXT NOT NULL, at DOUBLE PRECISION NOT NULL, kind TEXT NOT NULL, findings TEXT NOT NULL, text TEXT NOT NULL);
INSERT INTO "events" VALUES('3fa5',1.79831320897412395474e+09,'sample','','{"pending": 7}');
INSERT INTO "events" VALUES('3fa5',1.79831321500877904895e+09,'prompt','c4c47a5888','Rule E722: Write `except Exception:`, or `except BaseException:` if the handler raises again. Keep its body.

File: parser2.py

### Region 1 (lines 1-5)
```python
def parse(text):
    try:
        return int(text)
    except:
        return 0
```

Findings to fix:
- line 4, `except:`: E722 Do not use bare `except`');
INSERT INTO "events" VALUES('3fa5',1.79831321500880241394e+09,'reply','c4c47a5888','DEFER it is too hard');
INSERT INTO "events" VALUES('3fa5',1.79831321500902390486e+09,'deferred','c4c47a5888','the worker gave it up: it is too hard');
INSERT INTO "events" VALUES('3fa5',1.7983132150153133869e+09,'prompt','ab4d9c3232','Rule E722: Write `except Exception:`, or `except BaseException:` if the handler raises again. Keep its body.

File: parser0.py

### Region 1 (lines 1-5)
```python
def parse(text):
    try:
        return int(text)
    except:
        return 0
```

Findings to fix:
- line 4, `except:`: E722 Do not use bare `except`');
INSERT INTO "events" VALUES('3fa5',1.79831321501533365246e+09,'reply','ab4d9c3232','### Region 1
```
def parse(text):
    try:
        return int(text)
    except Exception:
        return 0
```');
INSERT INTO "events" VALUES('3fa5',1.79831321502472662923e+09,'prompt','96cd3a55a8','Rule E722: Write `except Exception:`, or `except BaseException:` if the handler raises again. Keep its body.

File: parser3.py

### Region 1 (lines 1-5)
```python
def parse(text):
    try:
        return int(text)
    except:
        return 0
```

Findings to fix:
- line 4, `except:`: E722 Do not use bare `except`');
INSERT INTO "events" VALUES('3fa5',1.7983132150247437954e+09,'reply','96cd3a55a8','DEFER it is too hard');
INSERT INTO "events" VALUES('3fa5',1.7983132150248420239e+09,'deferred','96cd3a55a8','the worker gave it up: it is too hard');
INSERT INTO "events" VALUES('3fa5',1.79831321502525639534e+09,'prompt','d3acd26a41','Rule E722: Write `except Exception:`, or `except BaseException:` if the handler raises again. Keep its body.

File: parser1.py

### Region 1 (lines 1-5)
```python
def parse(text):
    try:
        return int(text)
    except:
        return 0
```

Findings to fix:
- line 4, `except:`: E722 Do not use bare `except`');
INSERT INTO "events" VALUES('3fa5',1.79831321502526664734e+09,'reply','d3acd26a41','DEFER it is too hard');
INSERT INTO "events" VALUES('3fa5',1.79831321502532863617e+09,'deferred','d3acd26a41','the worker gave it up: it is too hard');
INSERT INTO "events" VALUES('3fa5',1.79831321519587373734e+09,'sample','','{"deferred": 3, "fixed": 3, "blocked": 1}');
INSERT INTO "events" VALUES('3fa5',1.79831321536138463018e+09,'dismissed','c4c47a5888','dismissed by a person: It is generated.');
INSERT INTO "events" VALUES('3fa5',1.79831321539248442653e+09,'sample','','{"blocked": 1, "deferred": 2, "fixed": 3, "dismissed": 1}');
CREATE TABLE findings (
    run TEXT, id TEXT, outcome TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "findings" VALUES('3fa5','6062addbfc','blocked','{"id":"6062addbfc","finding":{"rule":"F401","message":"`plugin` imported but unused","path":"boxes.py","span":{"line":1,"end_line":1,"column":7,"end_column":13},"tool":"ruff"},"line":1,"outcome":"blocked","fix":"de6f1a935c","watched":true,"own_fix":{"edits":[{"lines":[1],"edit":{"start":0,"end":14,"text":""}}],"safe":true}}');
INSERT INTO "findings" VALUES('3fa5','3a28566a47','fixed','{"id":"3a28566a47","finding":{"rule":"UP004","message":"Class `Box` inherits from `object`","path":"boxes.py","span":{"line":4,"end_line":4,"column":10,"end_column":16},"tool":"ruff"},"line":4,"outcome":"fixed","fix":"d38aa82145","watched":true,"own_fix":{"edits":[{"lines":[4],"edit":{"start":9,"end":17,"text":""}}],"safe":true}}');
INSERT INTO "findings" VALUES('3fa5','3af30c4357','fixed','{"id":"3af30c4357","finding":{"rule":"F541","message":"f-string without any placeholders","path":"names.py","span":{"line":2,"end_line":2,"column":11,"end_column":19},"tool":"ruff"},"line":2,"outcome":"fixed","fix":"9b32090cba","watched":true,"own_fix":{"edits":[{"lines":[2],"edit":{"start":11,"end":19,"text":"ImhlbGxvIg=="}}],"safe":true}}');
INSERT INTO "findings" VALUES('3fa5','ab4d9c3232','fixed','{"id":"ab4d9c3232","finding":{"rule":"E722","message":"Do not use bare `except`","path":"parser0.py","span":{"line":4,"end_line":4,"column":4,"end_column":10},"tool":"ruff"},"line":4,"outcome":"fixed","fix":"157360f1c7","watched":true}');
INSERT INTO "findings" VALUES('3fa5','d3acd26a41','deferred','{"id":"d3acd26a41","finding":{"rule":"E722","message":"Do not use bare `except`","path":"parser1.py","span":{"line":4,"end_line":4,"column":4,"end_column":10},"tool":"ruff"},"line":4,"verdict":"deferred","reason":"the worker gave it up: it is too hard","outcome":"deferred","watched":true,"given_up":true,"tried":"d9de0e4ac8"}');
INSERT INTO "findings" VALUES('3fa5','c4c47a5888','dismissed','{"id":"c4c47a5888","finding":{"rule":"E722","message":"Do not use bare `except`","path":"parser2.py","span":{"line":4,"end_line":4,"column":4,"end_column":10},"tool":"ruff"},"line":4,"verdict":"dismissed","reason":"dismissed by a person: It is generated.","outcome":"dismissed","watched":true,"own_fix_refused":true}');
INSERT INTO "findings" VALUES('3fa5','96cd3a55a8','deferred','{"id":"96cd3a55a8","finding":{"rule":"E722","message":"Do not use bare `except`","path":"parser3.py","span":{"line":4,"end_line":4,"column":4,"end_column":10},"tool":"ruff"},"line":4,"verdict":"deferred","reason":"the worker gave it up: it is too hard","outcome":"deferred","watched":true,"given_up":true,"tried":"c6b46dd4c2"}');
CREATE TABLE fixes (run TEXT, id TEXT, state TEXT NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "fixes" VALUES('3fa5','de6f1a935c','parked','{"id":"de6f1a935c","job":"a954334896","patches":[{"path":"boxes.py","hunks":[{"removed":[1],"added":[],"above":0,"below":2}]}],"findings":["6062addbfc"],"rules":["F401"],"origin":"analyzer","created":1798313209,"diff":"--- a/boxes.py\n+++ b/boxes.py\n@@ -1,4 +1,3 @@\n-import plugin\n \n \n class Box(object):\n","risks":["removes the import of `plugin`, which may have effects"],"reach":"executed","state":"parked","held":true,"position":8,"evidence":["locally_verified","analyzer_confirmed"]}');
INSERT INTO "fixes" VALUES('3fa5','d38aa82145','proven','{"id":"d38aa82145","job":"a954334896","patches":[{"path":"boxes.py","hunks":[{"removed":[4],"added":["Y2xhc3MgQm94Ogo="],"above":3,"below":5}]}],"findings":["3a28566a47"],"rules":["UP004"],"origin":"analyzer","created":1798313209,"diff":"--- a/boxes.py\n+++ b/boxes.py\n@@ -1,5 +1,5 @@\n import plugin\n \n \n-class Box(object):\n+class Box:\n     size = 1\n","reach":"executed","state":"proven","position":5,"evidence":["locally_verified","analyzer_confirmed"],"commit":"665a4f524cc642194d5c5b84bedf5deaf7c44613"}');
INSERT INTO "fixes" VALUES('3fa5','9b32090cba','proven','{"id":"9b32090cba","job":"49b92a4e54","patches":[{"path":"names.py","hunks":[{"removed":[2],"added":["ICAgIHJldHVybiAiaGVsbG8iCg=="],"above":1,"below":0}]}],"findings":["3af30c4357"],"rules":["F541"],"origin":"analyzer","created":1798313209,"diff":"--- a/names.py\n+++ b/names.py\n@@ -1,2 +1,2 @@\n def greet():\n-    return f\"hello\"\n+    return \"hello\"\n","reach":"executed","state":"proven","position":6,"evidence":["locally_verified","analyzer_confirmed"],"commit":"cff98b177f8faefe17dacdb46c25f450761238bc"}');
INSERT INTO "fixes" VALUES('3fa5','157360f1c7','proven','{"id":"157360f1c7","job":"dd2a0d5f34","patches":[{"path":"parser0.py","hunks":[{"removed":[4],"added":["ICAgIGV4Y2VwdCBFeGNlcHRpb246Cg=="],"above":3,"below":5}]}],"findings":["ab4d9c3232"],"rules":["E722"],"origin":"model","created":1798313215,"diff":"--- a/parser0.py\n+++ b/parser0.py\n@@ -1,5 +1,5 @@\n def parse(text):\n     try:\n         return int(text)\n-    except:\n+    except Exception:\n         return 0\n","reach":"executed","state":"proven","position":7,"evidence":["locally_verified","analyzer_confirmed"],"commit":"0a360473adb0571cc435cd521b5ee1981f3e5f57"}');
CREATE TABLE flagged (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE format (version INTEGER PRIMARY KEY);
INSERT INTO "format" VALUES(1);
CREATE TABLE leases (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
CREATE TABLE lessons (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE pulses (run TEXT PRIMARY KEY, stop INTEGER NOT NULL, data TEXT NOT NULL);
INSERT INTO "pulses" VALUES('3fa5',0,'{"at":1798313215.3139448,"activity":{}}');
CREATE TABLE reach (run TEXT, path TEXT, data TEXT NOT NULL, PRIMARY KEY (run, path));
INSERT INTO "reach" VALUES('3fa5','boxes.py','{"path":"boxes.py","level":"statements","loaded":true}');
INSERT INTO "reach" VALUES('3fa5','names.py','{"path":"names.py","level":"statements","loaded":true}');
INSERT INTO "reach" VALUES('3fa5','parser0.py','{"path":"parser0.py","level":"statements","loaded":true}');
INSERT INTO "reach" VALUES('3fa5','parser1.py','{"path":"parser1.py","level":"unreached","unexecuted":[1,2,3,4,5]}');
INSERT INTO "reach" VALUES('3fa5','parser2.py','{"path":"parser2.py","level":"unreached","unexecuted":[1,2,3,4,5]}');
INSERT INTO "reach" VALUES('3fa5','parser3.py','{"path":"parser3.py","level":"unreached","unexecuted":[1,2,3,4,5]}');
CREATE TABLE runs (id TEXT PRIMARY KEY, used DOUBLE PRECISION NOT NULL, data TEXT NOT NULL);
INSERT INTO "runs" VALUES('3fa5',1.79831321538834929462e+09,'{"id":"3fa5","created":1798313206.73957,"root":"@root@/project","folder":"","start_branch":"main","bases":["12f06001e48bff95e8a1cd5ce8be5c1cff96bfbd"],"source_key":"18502e33e4","settings":{"export":[],"analyzer":[],"analyzer_output":[],"fixer":[],"sonar_url":null,"sonar_project":null,"sonar_organization":null,"sonar_branch":null,"sonar_pull_request":null,"new_code":false,"token_env":"SONAR_TOKEN","pat_env":null,"scan":[],"scratch_project":null,"scan_real_project":false,"until_gate":false,"typesafe":false,"checks":null,"executables":{},"check":["python check.py"],"final_check":[],"test_report":["junit.xml"],"red_marker":[],"format":[],"commit_message":null,"setup":[],"copy":[],"pass_env":[],"check_timeout":1800.0,"worktree_root":null,"model":["openai/scripted"],"model_command":null,"api_base":"http://@model@/v1","api_key_env":null,"answer_format":"rewrite","max_answer_tokens":null,"temperature":null,"workers":8,"attempts":3,"retry_failed":false,"job_size":8,"model_timeout":180.0,"max_cost":null,"max_tokens":null,"max_requests":null,"price":null,"conventions":null,"remote":"origin","github_url":null,"github_repo":null,"kinds":[],"rule":[],"path":[],"severity":[],"limit":null,"batch":null,"review":"risky"},"worktree":"@root@/home/.cache/sonarremedy/3fa5-06c1c9/project","status":"blocked","message":"A person must decide on 1 finding.","notes":["The checks are not known to reach 3 of the 6 flagged files, such as parser1.py."],"scanned_base":"12f06001e48bff95e8a1cd5ce8be5c1cff96bfbd","baseline":{"checks_key":"24cc9024df","seconds":0.04114902300000267,"usual_lines":[],"churn":[]},"published":"0a360473adb0571cc435cd521b5ee1981f3e5f57","work_seconds":5.456326557000125,"check_runs":7}');
CREATE TABLE sightings (
    target TEXT, revision TEXT, analysed DOUBLE PRECISION, keys TEXT NOT NULL, PRIMARY KEY (target, revision));
CREATE TABLE spend (run TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "spend" VALUES('3fa5','{"requests":4,"input_tokens":1412,"output_tokens":46,"unpriced_requests":4,"started":4}');
CREATE TABLE suites (run TEXT, id TEXT, data TEXT NOT NULL, PRIMARY KEY (run, id));
INSERT INTO "suites" VALUES('3fa5','python check.py','{"check":"python check.py","required":["shop::all"],"failing":[],"codes":[0]}');
CREATE TABLE tasks (run TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE INDEX findings_by_outcome ON findings (run, outcome);
CREATE INDEX fixes_by_state ON fixes (run, state);
CREATE INDEX events_by_kind ON events (run, kind);
COMMIT;
