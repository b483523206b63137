package dev.footfall.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.pipeline.fill.FillState;
import dev.footfall.schema.Manifest;
import dev.footfall.store.meta.StoredStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.DefaultOperatorStateBackendBuilder;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.jspecify.annotations.Nullable;

/**
 * Describes a savepoint or retained checkpoint of a Footfall job. It may be on any file system that
 * Flink has loaded in this process.
 *
 * @param state the saved state of the intake operator, or null if only the cluster can read the
 *     savepoint
 */
public record Savepoint(
    String location, Manifest manifest, int parallelism, @Nullable FillState state) {
  private static final String METADATA = "_metadata";
  private static final String MANIFEST = "footfall-manifest.json";

  /**
   * Converts a path that the user typed into the folder to give to the cluster. A path without a
   * scheme is resolved on this machine, and a trailing {@code _metadata} is removed.
   */
  public static String locate(String typedPath) {
    Path path = new Path(typedPath);
    if (path.toUri().getScheme() == null) {
      path = Path.fromLocalFile(new File(typedPath).getAbsoluteFile());
    }
    return (path.getName().equals(METADATA) ? path.getParent() : path).toString();
  }

  /**
   * Names the file from which Flink restores. Given the folder, Flink would first ask whether it is
   * one, which Presto's S3 client gets wrong on some servers.
   */
  public static String metadataOf(String location) {
    return new Path(locate(location), METADATA).toString();
  }

  /**
   * Reads a savepoint's description from its operator state, so the manifest file is not needed.
   *
   * @throws IOException if the savepoint is missing, or this process cannot reach it
   */
  public static Savepoint read(String location) throws IOException {
    Path file = new Path(metadataOf(location));
    try (DataInputStream in = new DataInputStream(file.getFileSystem().open(file))) {
      for (OperatorState operator : parse(in, file).getOperatorStates()) {
        FillState state = state(operator);
        Manifest manifest = state.manifest();
        if (manifest != null) {
          return new Savepoint(location, manifest, operator.getParallelism(), state);
        }
      }
    }
    throw new FootfallException(location + " is not a savepoint of a Footfall job.");
  }

  /**
   * Finds the newest completed savepoint or checkpoint in a folder, among those whose names start
   * with the prefix, and returns its metadata file.
   */
  public static Optional<FileStatus> newest(String folder, String prefix) throws IOException {
    FileSystem files = new Path(folder).getFileSystem();
    FileStatus[] entries =
        files.exists(new Path(folder)) ? files.listStatus(new Path(folder)) : new FileStatus[0];
    List<FileStatus> finished = new ArrayList<>();
    for (FileStatus entry : entries) {
      Path metadata = new Path(entry.getPath(), METADATA);
      if (entry.getPath().getName().startsWith(prefix) && files.exists(metadata)) {
        finished.add(files.getFileStatus(metadata));
      }
    }
    return finished.stream().max(Comparator.comparingLong(FileStatus::getModificationTime));
  }

  /**
   * Writes {@code footfall-manifest.json} into the savepoint's folder. The file tells people and
   * scripts which definitions produced the state.
   */
  public void writeManifest(String job) throws IOException {
    ObjectMapper json = new ObjectMapper();
    ObjectNode root = json.createObjectNode().put("job", job).put("parallelism", parallelism);
    root.setAll(json.<ObjectNode>valueToTree(manifest));
    ArrayNode tables = root.putArray("tables");
    for (Manifest.Table table : manifest.tables()) {
      ObjectNode entry =
          tables
              .addObject()
              .put("id", table.id())
              .put("name", table.name())
              .put("topic", table.topic());
      if (state != null) {
        entry
            .putPOJO(
                "reading",
                state.history(table.id()).current().map(StoredStream::parsingRules).orElse(null))
            .putPOJO("offsets", state.offsets(table.id()));
      }
    }
    Path file = new Path(location, MANIFEST);
    try (OutputStream out = file.getFileSystem().create(file, FileSystem.WriteMode.OVERWRITE)) {
      out.write(
          (json.writerWithDefaultPrettyPrinter().writeValueAsString(root) + "\n").getBytes(UTF_8));
    }
  }

  private static CheckpointMetadata parse(DataInputStream in, Path file) {
    try {
      return Checkpoints.loadCheckpointMetadata(
          in, Savepoint.class.getClassLoader(), file.getParent().toString());
    } catch (IOException | RuntimeException e) {
      throw new FootfallException(file + " is damaged, or is not a Flink savepoint's: " + e, e);
    }
  }

  private static FillState state(OperatorState operator) throws IOException {
    List<OperatorStateHandle> handles =
        operator.getStates().stream()
            .flatMap(task -> task.getManagedOperatorState().stream())
            .filter(handle -> handle.getStateNameToPartitionOffsets().containsKey(FillState.NAME))
            .toList();
    try (CloseableRegistry streams = new CloseableRegistry();
        OperatorStateBackend state =
            new DefaultOperatorStateBackendBuilder(
                    Savepoint.class.getClassLoader(),
                    new ExecutionConfig(),
                    false,
                    handles,
                    streams)
                .build()) {
      return FillState.read(FillState.in(state).get());
    } catch (FootfallException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
  }
}
