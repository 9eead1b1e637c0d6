static _Thread_local int thread_tag;

int get_thread_tag(void) { return thread_tag; }
void set_thread_tag(int tag) { thread_tag = tag; }
