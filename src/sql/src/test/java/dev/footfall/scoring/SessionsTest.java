package dev.footfall.scoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ai.onnxruntime.OrtEnvironment;
import dev.footfall.schema.ModelFile;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

class SessionsTest {
  /**
   * Scores a row and releases the sessions, as a job does. The test loads it in a new class loader.
   */
  public static final class Job implements Callable<Double> {
    @Override
    public Double call() throws IOException {
      ModelFile model =
          ModelFile.of(Files.readAllBytes(Path.of("src/test/resources/models/zipmap.onnx")));
      Scorer scorer = new Scorer(model, List.of(ValueType.INT, ValueType.INT), ValueType.DOUBLE);
      double score = (Double) scorer.score(new Object[] {3, -3});
      return Sessions.release() ? score : 0;
    }
  }

  @Test
  void successiveJobsScoreAndTheirClassesAreUnloaded() throws Exception {
    // The JDK's cache of method handles keeps the latest job's classes loaded, so run a second
    // job.
    WeakReference<ClassLoader> first = runJob();
    runJob();

    await()
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              System.gc();
              return first.get() == null;
            });
    runJob();
  }

  private static WeakReference<ClassLoader> runJob() throws Exception {
    URL[] code =
        Stream.of(Job.class, Scorer.class, ModelFile.class, OrtEnvironment.class, FileUtils.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader loader = new URLClassLoader(code, ClassLoader.getPlatformClassLoader())) {
      Callable<?> job =
          (Callable<?>) loader.loadClass(Job.class.getName()).getConstructor().newInstance();
      assertThat((Double) job.call()).isGreaterThan(0.9);
      return new WeakReference<>(loader);
    }
  }
}
