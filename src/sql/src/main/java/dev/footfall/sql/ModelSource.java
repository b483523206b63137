package dev.footfall.sql;

import dev.footfall.schema.ModelFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Finds the models that {@code PREDICT} names. */
public interface ModelSource {
  /** Reads a model. Throws IllegalArgumentException, with a message for users, if it cannot. */
  ModelFile read(String path);

  static ModelSource inFolder(Path folder) {
    return path -> {
      Path file = folder.resolve(path).toAbsolutePath().normalize();
      try {
        if (!Files.isRegularFile(file)) {
          throw new IllegalArgumentException("there is no file " + file);
        } else if (Files.size(file) > ModelFile.MAX_BYTES) {
          throw new IllegalArgumentException(
              "it is larger than " + (ModelFile.MAX_BYTES >> 20) + " MiB");
        }
        return ModelFile.of(Files.readAllBytes(file));
      } catch (IOException e) {
        throw new IllegalArgumentException("it cannot be read (" + e + ")");
      }
    };
  }

  /**
   * Returns a source of the models that were stored with a pipeline, given their hashes by path.
   */
  static ModelSource stored(
      Map<String, String> hashes, Function<String, Optional<ModelFile>> modelsByHash) {
    return path ->
        Optional.ofNullable(hashes.get(path))
            .flatMap(modelsByHash)
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "the meta table does not have it; run the definitions file again"));
  }
}
