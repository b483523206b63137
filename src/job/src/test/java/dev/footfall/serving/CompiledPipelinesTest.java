package dev.footfall.serving;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.footfall.UnavailableException;
import dev.footfall.eval.RequestEvaluator;
import dev.footfall.feature.Definitions;
import dev.footfall.schema.ModelFile;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.ModelSource;
import dev.footfall.store.meta.StoredPipeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class CompiledPipelinesTest {
  private static final ClassLoader CODE = CompiledPipelinesTest.class.getClassLoader();
  private static final Definitions FILE =
      DefinitionCompiler.compile(
          """
          CREATE TABLE e (user_id STRING, event_time TIMESTAMP_LTZ(3))
          WITH ('connector' = 'footfall', 'topic' = 'e', 'format' = 'json');
          CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM e GROUP BY user_id;
          CREATE TABLE asked (a DOUBLE) WITH ('connector' = 'footfall-request');
          CREATE VIEW risk AS SELECT PREDICT('zipmap.onnx', a, a) AS score FROM asked;
          """,
          "risk.sql",
          CODE,
          ModelSource.inFolder(Path.of("../sql/src/test/resources/models")));
  private static final StoredPipeline STORED = new StoredPipeline(FILE.manifest(), 0, null);

  private boolean down;
  private final CompiledPipelines compiled = new CompiledPipelines(this::model, CODE);

  @Test
  void anOutageIsNotRememberedAndASuccessIs() {
    down = true;
    assertThatThrownBy(() -> compiled.of(STORED)).isInstanceOf(UnavailableException.class);

    down = false;
    Definitions first = compiled.of(STORED);

    down = true;
    assertThat(compiled.of(STORED)).isSameAs(first);
  }

  @Test
  void aModelIsClosedAWhileAfterItWasLastNeededAndALateRequestStillScores() {
    RequestEvaluator evaluator =
        new RequestEvaluator(compiled.of(STORED).requestViews().get(0), CODE);
    Object before = score(evaluator);
    long grace = CompiledPipelines.MODEL_GRACE.toNanos();
    long later = System.nanoTime() + 5 * grace;

    assertThat(compiled.keepOnly(List.of(STORED.manifest()), later)).isEmpty();
    assertThat(compiled.keepOnly(List.of(), later + grace)).isEmpty();
    assertThat(compiled.keepOnly(List.of(), later + grace + 1))
        .containsExactlyElementsOf(STORED.manifest().models().values());
    assertThat(score(evaluator)).isNotNull().isEqualTo(before);
  }

  private static @Nullable Object score(RequestEvaluator evaluator) {
    List<@Nullable Object[]> rows = List.<@Nullable Object[]>of(new Object[] {0.5});
    return evaluator.evaluate(rows, 0, (input, keys) -> List::of).get(0)[0];
  }

  private Optional<ModelFile> model(String hash) {
    if (down) {
      throw new UnavailableException("HBase is down", new IOException());
    }
    return FILE.models().values().stream().filter(model -> model.hash().equals(hash)).findFirst();
  }
}
