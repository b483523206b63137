package dev.footfall.scoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import ai.onnxruntime.OrtSession;
import dev.footfall.schema.ModelFile;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;

class SharedSessionTest {
  @Test
  void aRetiredSessionIsClosedByItsLastUser() throws Exception {
    byte[] bytes = Files.readAllBytes(Path.of("src/test/resources/models/line.onnx"));
    // A doc string gives the model a session that no test beside this one uses.
    ModelFile model = ModelFile.of(ArrayUtils.addAll(bytes, new byte[] {6 << 3 | 2, 1, 'x'}));
    OrtSession session;
    try (SharedSession.Use use = Sessions.of(model).session().use()) {
      session = use.session();
      Sessions.retire(model.hash());

      assertThat(session.getNumInputs()).isOne();
    }

    assertThatIllegalStateException().isThrownBy(session::getNumInputs);
  }
}
