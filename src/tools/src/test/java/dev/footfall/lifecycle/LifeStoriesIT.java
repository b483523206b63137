package dev.footfall.lifecycle;

import java.nio.file.Path;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs stories, which are random sequences of the operations that teams apply to a pipeline. After
 * any story, the pipeline's values must equal the result of its query over everything that was
 * sent.
 *
 * <p>{@code -Dstory.seeds=1-30} or {@code -Dstory.seeds=4,17} chooses the stories, and {@code
 * -Dstory.steps=12} sets their length. Each story prints its steps, and shows a sale as
 * id:buyer/seller:age:amount.
 */
@Tag("long")
class LifeStoriesIT {
  static LongStream seeds() {
    return Stream.of(System.getProperty("story.seeds", "1,9").split(",", -1))
        .map(range -> range.split("-", 2))
        .flatMapToLong(
            ends ->
                LongStream.rangeClosed(
                    Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1])));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  @Execution(ExecutionMode.CONCURRENT)
  void everyValueMatchesItsQueryOverWhatWasSent(long seed, @TempDir Path folder) throws Exception {
    try (TestEnvironment environment = new TestEnvironment(folder)) {
      Story story = new Story(environment, seed);
      String outcome = "failed";
      try {
        story.run(Integer.getInteger("story.steps", 6));
        outcome = "held";
      } finally {
        System.out.printf("Story %d %s:%n  %s%n", seed, outcome, story.describeSteps());
      }
    }
  }
}
