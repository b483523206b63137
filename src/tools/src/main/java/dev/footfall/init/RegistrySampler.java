package dev.footfall.init;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.avro.AvroTypes;
import dev.footfall.format.avro.ConfluentAvro;
import dev.footfall.format.registry.RegisteredSchema;
import dev.footfall.format.registry.SchemaRegistry;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.Quoting;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Takes a topic's columns from the latest Avro schema of its subject. The topic's records, if there
 * are any, only improve the guesses. Nothing is registered.
 */
public final class RegistrySampler {
  private static final String PREFIX = "avro-confluent.";

  private final EventTable table;
  private final Sample sample;

  /**
   * Fetches the schema. The options are checked first, so that no secret is sent or written that is
   * not a reference.
   *
   * @param given the format's other options, whose names may lack the format's prefix
   */
  public RegistrySampler(String topic, String url, Map<String, String> given) {
    sample = new Sample("the topic " + topic);
    sample.format = EventTable.Format.AVRO_CONFLUENT.identifier();
    sample.partial = true;
    sample.options.put(FormatOptions.URL, url);
    given.forEach((key, value) -> sample.options.put(fullName(key), value));
    table =
        new EventTable(
            topic,
            topic,
            EventTable.Format.AVRO_CONFLUENT,
            ZoneOffset.UTC,
            List.of(),
            List.of(),
            sample.options);
    EventOptions.check(table);
    String subject = sample.options.getOrDefault(FormatOptions.SUBJECT, topic + "-value");
    RegisteredSchema schema =
        new SchemaRegistry(sample.options)
            .latest(subject)
            .orElseThrow(
                () ->
                    new FootfallException(
                        ("The registry has no subject %s. Name the topic's subject with"
                                + " --registry-option subject=NAME.")
                            .formatted(Quoting.printable(subject))));
    AvroTypes.columns(schema).forEach(column -> sample.schema.put(column.name(), column.type()));
  }

  /** Does not repeat an unknown name, which may be part of a secret that was typed wrongly. */
  private static String fullName(String key) {
    String name = key.startsWith(PREFIX) ? key : PREFIX + key;
    List<String> known = FormatOptions.KEYS.stream().filter(it -> it.startsWith(PREFIX)).toList();
    if (!known.contains(name)) {
      throw new FootfallException(
          "--registry-option takes these keys: %s."
              .formatted(String.join(", ", known).replace(PREFIX, "")));
    }
    return name;
  }

  public Sample withoutRecords() {
    return with(List.of());
  }

  public Sample withRecords(Settings kafka) {
    return with(TopicSampler.newest(table.topic(), kafka));
  }

  Sample with(List<RawRecord> records) {
    ConfluentAvro format = new ConfluentAvro(table);
    for (RawRecord record : records) {
      try {
        Sample.parse(Trees.json(format.read(Objects.requireNonNull(record.value()))))
            .ifPresent(object -> sample.records.add(object.retain(sample.schema.keySet())));
      } catch (BadRecord ignored) {
        // The trial counts this record as rejected.
      }
    }
    sample.replays.add((declared, action) -> records.forEach(action));
    if (sample.records.isEmpty()) {
      sample.notes.add(
          "No record was seen. A time that is a number or text is taken for epoch seconds, epoch"
              + " milliseconds or ISO 8601, and a record with no user will be rejected.");
    }
    return sample;
  }
}
