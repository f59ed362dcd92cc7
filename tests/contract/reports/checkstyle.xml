<?xml version="1.0" encoding="UTF-8"?>
<checkstyle version="10.21.4">
<file name="/ci/shop/src/cart.py">
<error line="2" column="5" severity="warning" message="café is unused" source="unused"/>
</file>
</checkstyle>
