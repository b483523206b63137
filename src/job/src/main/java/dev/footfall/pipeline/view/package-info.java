/** One view's window operator: the window core on Flink's keyed state, clock and checkpoints. */
@NullMarked
package dev.footfall.pipeline.view;

import org.jspecify.annotations.NullMarked;
