"""A repository's skills can vouch for a rule's fixes, and so keep an edit from being refused or parked."""

from ...core.model.rule import Rule
from ...skills.skill import read_skill
from ...tools.config.approvals import Unapproved, require_approval
from ...tools.git.checkout import Checkout
from ...tools.store.folder import OWN_FOLDER


def unapproved_skills(checkout: Checkout) -> list[Unapproved]:
    """Those that do so and are not committed, since the assistant may have written them."""
    found: list[Unapproved] = []
    for file in sorted((checkout.project / OWN_FOLDER / "skills").glob("*/SKILL.md")):
        widened = {name: claims for name, rule in read_skill(file).rules.items() if (claims := _claims(rule))}
        path = file.relative_to(checkout.root).as_posix()
        if widened and checkout.git.ask("rev-parse", f"HEAD:{path}") != checkout.git.text("hash-object", "--", path):
            try:
                require_approval(checkout, f"{path} (or commit it)", {"not risky": widened}, None, False)
            except Unapproved as unapproved:
                found.append(unapproved)
    return found


def _claims(rule: Rule) -> list[str]:
    flags = {"safe_fix": rule.safe_fix, "changes_behaviour": rule.changes_behaviour and not rule.security}
    return [*sorted(rule.explains), *(name for name, is_set in flags.items() if is_set)]
