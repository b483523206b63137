package dev.footfall.lifecycle;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * A base class that gives each test its own environment, topic and pipeline, and builds events of
 * the user {@code ann}.
 */
abstract class OnePipeline {
  static final String ANN = "ann";

  final Instant began = Instant.now().truncatedTo(ChronoUnit.SECONDS);
  TestEnvironment environment;
  Topic topic;
  Pipeline pipeline;

  @BeforeEach
  void open(@TempDir Path folder) throws Exception {
    environment = new TestEnvironment(folder);
    topic = environment.topic();
    pipeline = environment.pipeline(topic);
  }

  @AfterEach
  void close() throws Exception {
    environment.close();
  }

  Instant hoursAgo(int hours) {
    return began.minus(Duration.ofHours(hours));
  }

  /** A purchase by ann, with these further JSON fields. */
  static String event(Object time, String fields) {
    return "{'user_id':'ann','event_type':'buy','event_time':'%s',%s}".formatted(time, fields);
  }

  /** One purchase for each amount, all at the same instant an hour ago. */
  String[] purchases(int... amounts) {
    return IntStream.of(amounts)
        .mapToObj(amount -> event(hoursAgo(1), "'amount':" + amount))
        .toArray(String[]::new);
  }
}
