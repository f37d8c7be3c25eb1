// What `record` does besides when it keeps only the latest span. Each function does nothing in a plain
// recording.
#pragma once

#include "recorder/recorder.h"

// Before the streams start.
bool tl_begin_flight(tl_recorder *recorder);
// Several times a second. It leaves any error in the recorder's diag.
void tl_tend_flight(tl_recorder *recorder);
// A heap snapshot or a rundown has just ended. What it cost the program fires no trigger.
void tl_end_disturbance(tl_recorder *recorder, int64_t start, bool is_snapshot);
// Whether the signal is one that a trigger waits for.
bool tl_take_trigger_signal(tl_recorder *recorder, int signal_number);
// Starts a new session in place of one that broke off. False if the streams have ended for good.
bool tl_resume_flight(tl_recorder *recorder);
// Of the segments, in bytes.
int64_t tl_flight_size(const tl_recorder *recorder);
// Once the streams have stopped.
void tl_end_flight_streams(tl_recorder *recorder);
// Once the manifest is final: it completes a span that is being saved, and frees the rest.
void tl_end_flight(tl_recorder *recorder);
