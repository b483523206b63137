package dev.footfall.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/**
 * Runs the recipes of the cookbook over its events, and compares their values with those that the
 * page shows.
 */
class CookbookTest {
  private static final Pattern BLOCK = Pattern.compile("(?s)```(\\w+)\n(.*?)```");
  private static final Pattern VIEW = Pattern.compile("CREATE VIEW (\\w+)");

  @Test
  void eachRecipeGivesTheValuesShown() throws IOException {
    List<MatchResult> blocks =
        BLOCK
            .matcher(
                Files.readString(Installation.find().root().resolve("docs/guides/cookbook.md")))
            .results()
            .toList();
    Function<String, String> all =
        language ->
            blocks.stream()
                .filter(block -> block.group(1).equals(language))
                .map(block -> block.group(2))
                .collect(joining());
    FeatureDriver driver =
        FeatureDriver.ofText(all.apply("sql")).send(all.apply("csv")).advanceTo("2024-03-10 12:00");
    SoftAssertions softly = new SoftAssertions();

    List<MatchResult> recipes = blocks.subList(2, blocks.size());
    for (int i = 0; i < recipes.size(); i += 2) {
      String view =
          VIEW.matcher(recipes.get(i).group(2)).results().findFirst().orElseThrow().group(1);
      for (String line : recipes.get(i + 1).group(2).lines().toList()) {
        String[] cells = line.split(" {2,}");
        Map<String, Object> features = driver.features(view, (Object[]) cells[0].split(", "));
        softly
            .assertThat(
                String.valueOf(features.getOrDefault("stat:" + cells[1], "no such feature")))
            .as("%s: %s", view, line)
            .isEqualTo(cells[2]);
      }
    }

    softly.assertAll();
    assertThat(recipes).hasSizeGreaterThanOrEqualTo(2 * 30);
  }
}
