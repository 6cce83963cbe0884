"""A licence as the header of a dataset card names it."""

# The Hub refuses a card with an identifier that it does not know. One that it knows and this list
# lacks is only filed under "other", and the card's text names it all the same.
_IDENTIFIERS = """
    afl-3.0 agpl-3.0 apache-2.0 artistic-2.0 bsd bsd-2-clause bsd-3-clause bsd-3-clause-clear
    bsl-1.0 c-uda cc cc0-1.0 cc-by-2.0 cc-by-2.5 cc-by-3.0 cc-by-4.0 cc-by-nc-2.0 cc-by-nc-3.0
    cc-by-nc-4.0 cc-by-nc-nd-3.0 cc-by-nc-nd-4.0 cc-by-nc-sa-2.0 cc-by-nc-sa-3.0 cc-by-nc-sa-4.0
    cc-by-nd-4.0 cc-by-sa-3.0 cc-by-sa-4.0 cdla-permissive-1.0 cdla-permissive-2.0 cdla-sharing-1.0
    ecl-2.0 epl-1.0 epl-2.0 etalab-2.0 eupl-1.1 gemma gfdl gpl gpl-2.0 gpl-3.0 isc lgpl lgpl-2.1
    lgpl-3.0 llama2 llama3 llama3.1 llama3.2 llama3.3 mit mpl-2.0 ms-pl odbl odc-by openrail
    openrail++ osl-3.0 pddl unknown unlicense wtfpl zlib
"""


def hub_licence(name: str) -> str:
    """The Hub's identifier for a licence such as "CC BY 4.0", or else "other"."""
    identifier = "-".join(name.lower().split())
    return identifier if identifier in _IDENTIFIERS.split() else "other"
