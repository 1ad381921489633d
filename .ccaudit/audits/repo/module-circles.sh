#!/usr/bin/env bash
# ---
# name: module circles
# description: No modules of a crate import each other in a circle
# ---
exec python3 "$CCAUDIT_AUDIT_DIR/module_circles.py"
