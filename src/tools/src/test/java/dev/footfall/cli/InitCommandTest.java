package dev.footfall.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InitCommandTest {
  private static final String EVENTS =
      """
      timestamp,customer_id,action,product_id,quantity,price
      2024-01-01 10:00:00,ann,view,7,1,100.00
      2024-03-09 10:00:00,ann,view,8,1,2.50
      2024-03-10 10:00:00,ann,buy,8,3,2.50
      2024-03-10 10:00:00,,view,9,1,4.00
      """;

  @TempDir Path folder;

  @Test
  void theFilePassesCheckAndComputesFeatures() throws IOException {
    CommandResult init = init();
    CommandResult check = CommandResult.of("check", "--sql=" + sql());
    CommandResult compute = CommandResult.of("compute", "--sql=" + sql(), "--input=" + input());

    assertThat(init.status()).isZero();
    assertThat(init.err()).contains("accepts 4 of 4", "A guess: the user is customer_id.");
    assertThat(sql()).content().contains("-- A guess: the user is customer_id.");
    assertThat(check.err()).isEmpty();
    assertThat(check.out()).contains("Pipeline shop reads csv from the topic shop");
    assertThat(compute.err()).contains("4 accepted, 0 duplicate, 0 rejected");
    assertThat(compute.lines())
        .singleElement()
        .asString()
        .contains(
            "\"stat:events_7d\":2,",
            "\"stat:events_total\":3,",
            "\"stat:buy_7d\":1,",
            "\"stat:amount_30d\":7.50,",
            "\"stat:latest_product_id\":[\"8\"]");
  }

  @Test
  void replacesAFileOnlyWhenAsked() throws IOException {
    Files.writeString(sql(), "mine");

    CommandResult refused = init();
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err()).contains("exists already", "--force");
    assertThat(sql()).hasContent("mine");

    assertThat(init("--force", "--topic=orders.v1").status()).isZero();
    assertThat(sql()).content().contains("'topic' = 'orders.v1'");
  }

  @Test
  void neverReplacesItsInput() throws IOException {
    Files.writeString(input(), EVENTS);

    assertThat(
            CommandResult.of("init", "--input=" + input(), "--output=" + input(), "--force").err())
        .contains("--output names the input");
    assertThat(input()).hasContent(EVENTS);
  }

  @Test
  void failsIfMostOfTheSampleIsRejected() throws IOException {
    Files.writeString(input(), "user,time\nu,2099-01-01T00:00:00Z\n");

    CommandResult result = CommandResult.of("init", "--input=" + input(), "--output=" + sql());

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("1 as future_time", "Most of the sample is rejected");
  }

  @Test
  void wrongFlagsWriteNothing() throws IOException {
    assertThat(CommandResult.of("init").err()).contains("--input or --topic");
    assertThat(init("--time-zone=CST").err()).contains("--time-zone must be");
    assertThat(init("--time-format=HH:mm").err()).startsWith("--time-format: ");
    assertThat(init("--topic=a b").err()).contains("--topic must be");
    assertThat(sql()).doesNotExist();
  }

  private CommandResult init(String... flags) throws IOException {
    Files.writeString(input(), EVENTS);
    return CommandResult.of(
        Stream.concat(
                Stream.of("init", "--input=" + input(), "--output=" + sql()), Stream.of(flags))
            .toArray(String[]::new));
  }

  private Path input() {
    return folder.resolve("shop.csv");
  }

  private Path sql() {
    return folder.resolve("features.sql");
  }
}
