package dev.footfall.store.meta;

import dev.footfall.schema.ModelFile;
import dev.footfall.value.ByteWriter;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Optional;

/**
 * Stores the ONNX models of every installed definitions file by hash, so that stored definitions
 * can be compiled without the model files. Each model is split over cells of one mebibyte.
 */
public final class StoredModels {
  private static final int PART_BYTES = 1 << 20;

  private final MetaTable meta;

  StoredModels(MetaTable meta) {
    this.meta = meta;
  }

  public Optional<ModelFile> read(String hash) {
    ByteWriter bytes = new ByteWriter();
    meta.readRow(row(hash), byte[].class).values().forEach(part -> bytes.write(part.value()));
    return Optional.of(ModelFile.of(bytes.toArray())).filter(model -> model.hash().equals(hash));
  }

  public void write(ModelFile model) {
    byte[] bytes = model.bytes();
    for (int from = 0; from < bytes.length; from += PART_BYTES) {
      meta.write(
          row(model.hash()),
          HexFormat.of().toHexDigits(from),
          Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + PART_BYTES)));
    }
  }

  private static String row(String hash) {
    return "model:" + hash;
  }
}
