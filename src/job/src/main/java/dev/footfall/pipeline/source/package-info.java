/** Reading records, from Kafka or from files, and knowing how far the topic goes. */
@NullMarked
package dev.footfall.pipeline.source;

import org.jspecify.annotations.NullMarked;
