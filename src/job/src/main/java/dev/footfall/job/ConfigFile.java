package dev.footfall.job;

import static java.util.stream.Collectors.joining;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/**
 * Reads a settings file in Flink's YAML format, in which keys may be dotted or nested.
 *
 * <p>Every value is kept exactly as it was typed, so that a password such as 0123 is not parsed as
 * a number. Error messages never quote a value, because it may be a secret.
 */
public final class ConfigFile {
  private static final int MAX_DEPTH = 20;

  private final Path file;
  private final Map<String, String> values = new HashMap<>();

  private ConfigFile(Path file) {
    this.file = file;
  }

  public static Settings read(Path file) {
    ConfigFile config = new ConfigFile(file);
    config.parse().ifPresent(root -> config.addAll("", root, 0));
    return new Settings(config.values);
  }

  private Optional<Node> parse() {
    try (InputStream in = Files.newInputStream(file)) {
      return new Compose(LoadSettings.builder().build()).composeInputStream(in);
    } catch (NoSuchFileException e) {
      throw new FootfallException("The settings file " + file + " does not exist.", e);
    } catch (MarkedYamlEngineException e) {
      throw error(e.getProblemMark(), "not valid YAML: " + e.getProblem());
    } catch (IOException | YamlEngineException e) {
      throw new FootfallException("Cannot read the settings file " + file + ": " + e, e);
    }
  }

  private void addAll(String prefix, Node node, int depth) {
    if (!(node instanceof MappingNode mapping)) {
      throw error(node.getStartMark(), "write each setting as 'key: value'");
    }
    if (depth > MAX_DEPTH) {
      throw error(node.getStartMark(), "keys are nested more than " + MAX_DEPTH + " deep");
    }
    for (NodeTuple entry : mapping.getValue()) {
      String key = prefix + scalar(entry.getKeyNode());
      Node value = entry.getValueNode();
      if (value instanceof MappingNode) {
        addAll(key + ".", value, depth + 1);
      } else if (values.put(key, text(key, value)) != null) {
        throw error(entry.getKeyNode().getStartMark(), key + " is set twice; keep one");
      }
    }
  }

  private String text(String key, Node value) {
    if (value instanceof SequenceNode list) {
      // Flink separates list items with semicolons. Footfall, Kafka and HBase use commas.
      String separator = key.matches("(footfall|kafka|hbase)\\..*") ? "," : ";";
      return list.getValue().stream().map(this::scalar).collect(joining(separator));
    }
    return scalar(value);
  }

  private String scalar(Node node) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw error(node.getStartMark(), "expected plain text here, not a list or nested keys");
  }

  private FootfallException error(Optional<Mark> position, String problem) {
    String line = position.map(mark -> ", line " + (mark.getLine() + 1)).orElse("");
    return new FootfallException(file + line + ": " + problem);
  }
}
