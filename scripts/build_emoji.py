"""Write the Arabic name of each emoji, which the `emoji` package takes from Unicode's CLDR.

Saved models depend on these names, so the table is part of tactful and does not follow that package.
"""

import json
import re
from pathlib import Path

import emoji

from tactful.text.arabic.emoji import MODIFIERS

emoji.config.load_language("ar")
names = {}
for picture, entry in sorted(emoji.EMOJI_DATA.items(), key=lambda item: len(item[0])):
    key = re.sub(f"[{MODIFIERS}]", "", picture)
    if key and "ar" in entry and not re.search("[\U0001f3fb-\U0001f3ff]", picture):
        names.setdefault(key, entry["ar"].strip(":").replace("_", " "))
table = Path(__file__).parents[1] / "src/tactful/text/arabic/emoji.json"
table.write_text(json.dumps(names, ensure_ascii=False, indent=0, sort_keys=True) + "\n", encoding="utf-8")
