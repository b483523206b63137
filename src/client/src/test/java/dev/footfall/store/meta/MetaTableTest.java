package dev.footfall.store.meta;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import dev.footfall.config.Settings;
import dev.footfall.event.Samples;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MetaTableTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      store.meta.ColumnOwnership, pipeline view key revision meanings retired ownInstant userColumn replacedAt
      store.meta.ColumnOwnership$Meaning, fingerprint measures revision above empty readsKey
      store.meta.OwnershipRegistry, claims
      store.meta.ParsingRules, table format zone fields computed options user id duplicateMillis keyed
      store.meta.ParsingRules$Keyed, columns key versionTime
      store.meta.ReaderEpochs, starts
      store.meta.Erasure, hashes instant views fields
      store.meta.EventSchema, topic columns sources keepsUndeclared primaryKey
      store.meta.Gap, origin upTo from time coveredBy
      store.meta.Heartbeat, table topic partition offset clock clockAt currentAt
      store.meta.History, pipeline table streams segments gaps corrections reader
      store.meta.History$Reader, topicId origins topics start backlog startedAt expiredBefore
      store.meta.Revisions$Coverage, fill spanned intact
      store.meta.Revisions$Rewritten, firstGroup lastGroup revision at
      store.meta.Segment, stream origin from to end since
      store.meta.StoredJob, id parallelism from checkpoints savepoints stoppedAt
      store.meta.StoredPipeline, outline since guest
      store.meta.StoredPipeline$Guest, host view owner
      store.meta.StoredStream, id pipeline topic origin reading knownLoads load
      store.meta.StoredStream$Load, source cutOver first last at finished
      schema.Manifest, pipeline tables topic zone views definitions models names requestViews
      schema.Manifest$RequestViewManifest, name fingerprint
      schema.Manifest$ViewManifest, name key otherKeys features terms
      schema.Manifest$FeatureManifest, qualifier fingerprint measures
      schema.StateNames, baseline rebuilds inherited tables
      schema.Manifest$Table, id name topic key
      schema.EventTable$Field, name type source
      store.meta.NumberedTopic, origin number name id
      schema.ViewSchema, name keys features
      schema.Column, name type
      """)
  void aStoredRecordKeepsItsFieldNames(String type, String fields) throws ClassNotFoundException {
    var record = MetaTable.JSON.constructType(Class.forName("dev.footfall." + type));

    assertThat(MetaTable.JSON.getSerializationConfig().introspect(record).findProperties())
        .map(BeanPropertyDefinition::getName)
        .containsExactly(fields.split(" "));
  }

  @Test
  void anEventTablesDocumentsSayNothingOfKeys() throws Exception {
    EventTable table = Samples.events(ValueType.INT);
    for (Object document :
        List.of(
            ParsingRules.of(table, Settings.DEFAULTS), EventSchema.of(table, Settings.DEFAULTS))) {
      String json = MetaTable.JSON.writeValueAsString(document);

      assertThat(json).doesNotContainIgnoringCase("key");
      assertThat(MetaTable.JSON.readValue(json, document.getClass())).isEqualTo(document);
    }
  }
}
