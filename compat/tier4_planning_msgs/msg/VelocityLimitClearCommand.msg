builtin_interfaces/Time stamp
bool command
string sender
