package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokensFileTest {
  private static final TokensFile FILE = new TokensFile(Path.of("t.json"));
  private static final String SECRET = "secretsecretsecret";
  private static final String TWO_TOKENS =
      """
      {"tokens": [
        {"name": "ops", "token": "the-token-of-the-operators", "views": "*", "events": true},
        {"token": "the-token-of-the-ranker", "views": ["user_profile", "kinds"], "statistics": true}
      ]}
      """;

  @Test
  void aTokenHasOnlyWhatItsEntryGrants() {
    Tokens tokens = parse(TWO_TOKENS);

    assertThat(tokens.grantOf("the-token-of-the-operators")).contains(new Grant(null, true, false));
    assertThat(tokens.grantOf("the-token-of-the-ranker"))
        .contains(new Grant(List.of("user_profile", "kinds"), false, true));
    assertThat(List.of("", "ops", "the-token-of-the-", "the-token-of-the-rankers"))
        .allMatch(other -> tokens.grantOf(other).isEmpty());
  }

  @Test
  void aFileFromWindowsIsRead() {
    assertThat(parse("\uFEFF" + TWO_TOKENS.replace("\n", "\r\n")).size()).isEqualTo(2);
    assertThat(FILE.parse(TWO_TOKENS.getBytes(UTF_16)).size()).isEqualTo(2);
  }

  @Test
  void aFileThatIsCutAnywhereIsRefused() {
    for (int length = 0; length < TWO_TOKENS.strip().length(); length++) {
      String start = TWO_TOKENS.substring(0, length);
      assertThatThrownBy(() -> parse(start), "%s", start).isInstanceOf(FootfallException.class);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SECRET                                                               | line 1: it is not valid JSON
      "SECRET"                                                             | write it as
      {"SECRET": []}                                                       | write it as
      {"tokens": []} SECRET                                                | not valid JSON
      {"tokens": ["SECRET"]}                                               | entry 1: write an object
      {"tokens": [{"SECRET": "*"}]}                                        | only the fields
      {"tokens": [{"token": "SECRET"}]}                                    | "views" must be
      {"tokens": [{"token": "SECRET", "views": null}]}                     | "views" must be
      {"tokens": [{"token": "SECRET", "views": "SECRET"}]}                 | "views" must be
      {"tokens": [{"token": "SECRET", "views": ["*"]}]}                    | "views" must be
      {"tokens": [{"token": "SECRET", "views": [""]}]}                     | "views" must be
      {"tokens": [{"token": "SECRET", "views": [], "views": "*"}]}         | repeats a field
      {"tokens": [{"token": "SECRET", "views": [], "event": false}]}       | only the fields
      {"tokens": [{"token": "SECRET", "views": [], "events": "no"}]}       | true or false
      {"tokens": [{"token": "SECRET", "views": [], "statistics": 1}]}      | "statistics" must be true
      {"tokens": [{"token": "SECRET ", "views": []}]}                      | with no spaces
      {"tokens": [{"token": "short", "views": []}]}                        | at least 16
      {"tokens": [{"token": 12345678901234567890, "views": []}]}           | must be a string
      {"tokens": [{"token": "SECRET", "views": []}, {"token": "SECRET", "views": "*"}]} | entry 2: an earlier entry
      """)
  void anErrorNamesItsCauseAndQuotesNothing(String content, String cause) {
    assertThatThrownBy(() -> parse(content.replace("SECRET", SECRET)))
        .isInstanceOf(FootfallException.class)
        .hasMessageContainingAll("t.json", cause)
        .hasMessageNotContaining(SECRET)
        .hasNoCause();
  }

  private static Tokens parse(String content) {
    return FILE.parse(content.getBytes(UTF_8));
  }
}
