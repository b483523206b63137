import doctest
import re
from pathlib import Path

GUIDE = Path(__file__).parents[3] / "docs" / "guides" / "python.md"


def test_the_guides_sessions_print_what_it_says(url: str) -> None:
    sessions = re.findall(r"```pycon\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)
    text = "\n".join(sessions).replace('"http://localhost:8080"', f'"{url}", timeout=60')
    examples = doctest.DocTestParser().get_doctest(text, {}, GUIDE.name, None, None)

    result = doctest.DocTestRunner(verbose=False).run(examples)

    assert result.attempted and not result.failed
