package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.job.KnownSettings;
import dev.footfall.local.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Objects;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SettingsPageTest {
  private static final Pattern ROW =
      Pattern.compile("^\\| `(footfall\\.[a-z.-]+)` \\| (?:`([^`]*)`|none)", Pattern.MULTILINE);

  @Test
  void itListsEverySettingWithItsDefault() throws IOException {
    String page =
        Files.readString(Installation.find().root().resolve("docs/reference/settings.md"));

    assertThat(
            ROW.matcher(page)
                .results()
                .map(row -> row.group(1) + "=" + Objects.toString(row.group(2), "")))
        .containsExactlyInAnyOrderElementsOf(
            KnownSettings.ALL.stream().map(each -> each.key() + "=" + each.defaultText()).toList());
  }
}
