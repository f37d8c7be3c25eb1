// Messages about requests, and about recording a busy service.
#include "writers/messages/wording.h"

TL_ERROR(
    no_requests, NO_DATA,
    "{input} has no requests: none started while it was recorded, or they were not asked for. To get them, "
    "use `tracelift record --requests`.");
TL_ERROR(only_untracked_requests, NO_DATA,
         "the requests in {input} have no activity ids, so their ends cannot be found. Record again with "
         "`tracelift record --requests`.");
TL_WARNING(
    untracked_requests, REQUESTS_INCOMPLETE,
    "{count:count} request{count:s} in {input} had no activity id, as happens while a session starts, and "
    "could not be counted.");
TL_WARNING(
    requests_undivided, REQUESTS_INCOMPLETE,
    "{input} does not say which threads ran its requests, so all their time is \"other\". `tracelift record "
    "--requests` records that.");
TL_WARNING(
    request_ends_may_be_lost, REQUESTS_INCOMPLETE,
    "events were lost, so a request that is shown as unfinished may have ended unseen. Its time is then "
    "too long.");
TL_WARNING(no_request_matches, NO_MATCH, "no request matches --endpoint, --from and --to.");
TL_WARNING(
    no_endpoint_matches, NO_MATCH,
    "no sample is of an endpoint that matches '{pattern}'. `tracelift requests` lists the endpoints of a "
    "recording made with --requests.");
TL_WARNING(handler_of_endpoint_inlined, INLINED_HANDLERS,
           "the JIT inlined the handler of {endpoint} into a generated method, so its time is shown in what "
           "it calls, without a line of yours. Start the program with `tracelift record --requests -- "
           "COMMAND`, which records what is inlined.");
TL_WARNING(
    samples_thinned, SPARSE_SAMPLES,
    "the program switched threads so often that sampling at the full rate would have slowed it. Meanwhile "
    "about a tenth as many samples were taken, and each counts for more. --rate 1000 takes them all.");
