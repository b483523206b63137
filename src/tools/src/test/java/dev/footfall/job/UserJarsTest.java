package dev.footfall.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.cli.Main;
import dev.footfall.cluster.UserJars;
import dev.footfall.local.CommandResult;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserJarsTest {
  @TempDir Path folder;

  @Test
  void computeLoadsFunctionsFromTheVariable() throws Exception {
    Path sql =
        Files.writeString(
            folder.resolve("f.sql"),
            FunctionJar.DECLARATION
                + """
        CREATE TABLE t (user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3))
        WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'csv', 'csv.header' = 'false');
        CREATE VIEW v AS SELECT user_id, MAX(shout(event_type)) AS x FROM t GROUP BY user_id;
        """);
    Path input = Files.writeString(folder.resolve("e.csv"), "ann,buy,1710028740\n");
    assertThat(CommandResult.of("check", "--sql=" + sql).err())
        .contains("f.sql:1: ", "FOOTFALL_JARS");

    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "--add-opens=java.base/java.util=ALL-UNNAMED",
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName(),
            "compute",
            "--sql=" + sql,
            "--input=" + input);
    command.environment().put("FOOTFALL_JARS", FunctionJar.build(folder).toString());
    Process process = command.redirectErrorStream(true).start();

    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .contains("\"stat:x\":\"buy!\"");
    assertThat(process.waitFor()).isZero();
  }

  @Test
  void namesAJarThatCannotBeRead() {
    assertThatThrownBy(() -> UserJars.of(folder.resolve("absent.jar").toString()))
        .isInstanceOf(FootfallException.class)
        .hasMessageContainingAll("FOOTFALL_JARS", "absent.jar");
  }
}
