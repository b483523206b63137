package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.FootfallException;
import dev.footfall.cluster.UserJars;
import dev.footfall.local.CommandResult;
import dev.footfall.local.JavaProcess;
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

    ProcessBuilder command = JavaProcess.footfall("compute", "--sql=" + sql, "--input=" + input);
    command.environment().put("FOOTFALL_JARS", FunctionJar.build(folder).toString());
    CommandResult result = JavaProcess.run(command);

    assertThat(result.out()).contains("\"stat:x\":\"buy!\"");
    assertThat(result.status()).isZero();
  }

  @Test
  void namesAJarThatCannotBeRead() {
    assertThatThrownBy(() -> UserJars.of(folder.resolve("absent.jar").toString()))
        .isInstanceOf(FootfallException.class)
        .hasMessageContainingAll("FOOTFALL_JARS", "absent.jar");
  }
}
