"""Ways for verdicts to contradict themselves. `python contradictions.py STORE` counts them."""

import re
import sys

import ppiscale

PARTS = """
    FROM flags JOIN assemblies USING (entry_id, assembly_id)
    JOIN candidate_parts part ON part.entry_id = flags.entry_id AND part.candidate_id = suggested_candidate_id
    WHERE list_has_any(part.chains, assemblies.chains)"""
NAMED = r"""(
    SELECT entry_id, assembly_id, unnest(regexp_extract_all(reason, '{}', 1))::INT AS interface_id
        FROM assembly_verdicts
) JOIN assemblies USING (entry_id, assembly_id) JOIN interfaces USING (entry_id, interface_id)"""

QUERIES = {
    "an unflagged assembly has a suggestion": (
        "FROM assembly_verdicts WHERE NOT flagged AND reason ILIKE '%suggested%'"
    ),
    "a flagged assembly is supported": (
        "FROM flags WHERE regexp_matches(reason, 'supports? it|well be right|best on offer')"
    ),
    "a flag is not its suspicion's": (
        "FROM assembly_verdicts WHERE flagged <> coalesce(suspicion >= threshold('flag'), false)"
    ),
    "a flag has no kind or reason": "FROM flags WHERE kind IS NULL OR reason IS NULL",
    "a suggestion is itself flagged": f"""
        FROM (SELECT flags.entry_id, unnest(assembly_ids) AS assembly_id {PARTS}) SEMI JOIN flags
            USING (entry_id, assembly_id)""",
    "one entry's flags suggest different candidates": """
        SELECT entry_id FROM flags GROUP BY 1 HAVING count(DISTINCT suggested_candidate_id) > 1""",
    "a suggestion clashes": """
        FROM flags JOIN candidates ON candidates.entry_id = flags.entry_id
            AND candidate_id = suggested_candidate_id
        JOIN interfaces ON interfaces.entry_id = flags.entry_id AND list_contains(interface_ids, interface_id)
        WHERE n_clashes >= 30 AND n_clashes > 0.1 * n_buried_atoms AND NOT alternatives""",
    "a deposited suggestion is not called so": (
        f"SELECT 1 {PARTS} AND len(assembly_ids) > 0 AND reason NOT LIKE '%already has%'"
    ),
    "a suggestion names no chain of the assembly": r"""
        FROM flags JOIN assemblies USING (entry_id, assembly_id)
        WHERE reason LIKE '%suggested instead%' AND reason NOT LIKE '%already has%'
            AND NOT list_has_any(chains,
                regexp_extract_all(split_part(reason, 'suggested instead', 2), '[\w-]+'))""",
    "a reason names a copy that the assembly lacks": f"""
        FROM {NAMED.format(r"(?:weakest link is|depends on|rests on) interface (\d+)")}
        WHERE NOT list_contains(interface_ids, interface_id)""",
    "a reason leaves out an interface of other chains": f"""
        FROM {NAMED.format(r"leaves out (?:is )?interface (\d+)")}
            WHERE NOT list_has_any(chains, [chain1, chain2])""",
    "an entry's verdict is not its assemblies'": """
        FROM entries LEFT JOIN entry_verdicts USING (entry_id)
        LEFT JOIN (SELECT entry_id, bool_or(flagged) AS any_flag, max(suspicion) AS worst
            FROM assembly_verdicts GROUP BY 1)
            USING (entry_id)
        WHERE advice IS NULL OR flagged <> coalesce(any_flag, false) OR suspicion IS DISTINCT FROM worst
            OR flagged <> regexp_matches(advice, '^(Use|Replace|Correct) ')""",
}


def contradictions(connection):
    found = {name: connection.sql(sql).fetchall() for name, sql in QUERIES.items()}
    calls = connection.sql("SELECT entry_id, interface_id, p_biological FROM interface_calls").fetchall()
    percent = {(entry, interface): p and 100 * p for entry, interface, p in calls}
    found["an interface has two probabilities"] = [
        reason
        for entry, reason in connection.sql("SELECT entry_id, reason FROM assembly_verdicts").fetchall()
        for interface, stated in re.findall(r"interface (\d+) \([^)]* (\d+)% likely", reason)
        if abs(percent[entry, int(interface)] - int(stated)) > 0.501
    ]
    return found


if __name__ == "__main__":
    with ppiscale.open_store(sys.argv[1]) as store:
        for name, rows in contradictions(store).items():
            print(len(rows), name, str(rows[:1])[:300])
