package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.cluster.UserJars;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class UserJarsIT {
  private static final String EVENT =
      "{\"user_id\":\"ann\",\"event_type\":\"buy\",\"event_time\":\"2024-03-10 09:00\",\"n\":1}";

  @Test
  void aFunctionShipsWithItsJobAndAffectsNoOtherPipeline(@TempDir Path folder) throws Exception {
    String input = "--input=" + Files.writeString(folder.resolve("events.jsonl"), EVENT);
    try (TestPipeline loud = new TestPipeline(folder, Map.of());
        TestPipeline plain = new TestPipeline(folder, loud.settings.asMap())) {
      loud.define(
          "n INT",
          FunctionJar.DECLARATION
              + "CREATE VIEW v AS SELECT user_id, shout(MAX(shout(event_type))) AS x FROM behavior GROUP BY user_id;");
      plain.define(
          "n INT",
          """
          CREATE VIEW daily AS SELECT user_id, CAST(event_time AS DATE) AS dt, SUM(n) AS total
          FROM behavior GROUP BY user_id, CAST(event_time AS DATE);
          """);
      ClassLoader before = Thread.currentThread().getContextClassLoader();
      try (UserJars jars = UserJars.of(FunctionJar.build(folder).toString())) {
        Thread.currentThread().setContextClassLoader(jars);
        loud.run("run", "--sql=" + loud.sql, input);
        assertThat(loud.run("explain", "ann", "x").out()).contains("buy!!", "They agree.");
      } finally {
        Thread.currentThread().setContextClassLoader(before);
      }
      plain.run("run", "--sql=" + plain.sql, input);

      assertThat(plain.run("explain", "ann", "total", "--view=daily", "--key=2024/03/10").out())
          .contains("Stored      1", "They agree.");
      assertThat(plain.attempt("explain", "ann", "total", "--view=daily", "--key=soon").err())
          .isEqualToIgnoringNewLines("The key dt is DATE, and cannot be 'soon'.");
      assertThat(plain.attempt("explain", "ann", "totl", "--view=daily").err())
          .contains("It has: stat:total");
      assertThat(loud.attempt("explain", "ann", "x", "--view=v").err()).contains("FOOTFALL_JARS");
    }
  }
}
