package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

class MainTest {

  static Stream<String> commands() {
    return new CommandLine(Main.class).getSubcommands().keySet().stream();
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandHasHelpWithAnExample(String command) {
    CommandResult result = CommandResult.of(command, "--help");

    assertThat(result.status()).isZero();
    assertThat(result.out()).containsPattern("(?s)Example.*footfall " + command);
  }

  @Test
  void noCommandListsThemAll() {
    CommandResult result = CommandResult.of();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(commands().toList());
  }

  @Test
  void aMisspeltCommandGetsASuggestion() {
    CommandResult result = CommandResult.of("local", "statsu");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).containsPattern("Did you mean.*status");
  }
}
