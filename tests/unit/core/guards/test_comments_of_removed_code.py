"""A comment may go with the code that it is about, and no other may."""

import pytest

from support.guarding import edit, verdict

RETHROW = """
| class A {
|   void a() throws IOException {
|     try {
|       go(); // Twice is once.
|     }   // end try
-     catch (IOException e) {
-       // Thrown again, so that the cleanup runs.
-       «throw e;»
-     }   // end catch
|     finally {
|       stop();
|     }
|   }
| }
"""
UNWRAPPED = """
| class A {
|   byte[] a(String s) {
-     try {
-       return s.getBytes(«"UTF-8"»);
-     }   // end try
-     catch (UnsupportedEncodingException e) {
-       // Any charset will do.
-       throw new Error();
-     }   // end catch
+     return s.getBytes(StandardCharsets.UTF_8);
|   }
| }
"""
OLD_CODE = """
| class A {
|   int a(int b) {
-     «// int c = b * 4»
-     //       + 1;
-     int C = b;
-     return C;
+     int c = b;
+     return c;
|   }
| }
"""
CATCH, CHARSET = "java:S2737 Eliminate this catch clause", "java:S4719 Replace the charset's name"
COMMENTED = "java:S125 This block of commented-out lines of code should be removed."


@pytest.mark.parametrize(("finding", "diff"), [(CATCH, RETHROW), (CHARSET, UNWRAPPED), (COMMENTED, OLD_CODE)])
def test_it_goes_with_its_code(finding, diff):
    assert verdict(edit("A.java", finding, diff)) == "clean"


@pytest.mark.parametrize(
    ("finding", "diff"),
    [
        (CATCH, RETHROW.replace("|       go(); // Twice is once.", "-       go(); // Twice is once.\n+       go();")),
        (CHARSET, UNWRAPPED.replace("end try", "Old devices lack UTF-8.")),
        (COMMENTED, OLD_CODE.replace("return C;", "return C; // Never negative.")),
    ],
)
def test_another_comment_may_not_go_along(finding, diff):
    assert verdict(edit("A.java", finding, diff)).startswith("refused by comments")
