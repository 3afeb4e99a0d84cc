/*
 * core.c
 *		The Python class Filter: from Python's objects to the fields of bloomfilter.h.
 */
#define Py_LIMITED_API 0x030A0000
#include <Python.h>

#include "embed/bloomfilter.h"

#include <stdbool.h>

/* Room for the fields of one batch of keys, and so for those of the widest row. */
#define BATCH_FIELDS 1024

typedef struct Filter
{
	PyObject base;
	PyObject *bytes; /* which the view reads in place */
	BfView *view;
	bool is_row;
} Filter;

/* The fields of some keys, and the objects that were made for them to point into. */
typedef struct Fields
{
	PyObject *made; /* a list, or NULL */
	size_t count;
	BfField fields[BATCH_FIELDS];
} Fields;

static PyObject *
new_filter(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
	PyObject *data;
	const char *problem;
	Filter *filter;

	if (!PyArg_ParseTuple(args, "O:Filter", &data))
		return NULL;
	if (PyUnicode_Check(data))
		return PyErr_Format(
			PyExc_TypeError,
			"a bloom filter is opened from the bytes of f::bytea, not from a str");
	if ((filter = (Filter *) PyType_GenericAlloc(type, 0)) == NULL)
		return NULL;
	if ((filter->bytes = PyBytes_FromObject(data)) != NULL)
	{
		filter->view = bf_view_open(PyBytes_AsString(filter->bytes),
									(size_t) PyBytes_Size(filter->bytes), &problem);
		if (filter->view != NULL)
		{
			const char *key_type = bf_view_key_type(filter->view);

			filter->is_row = key_type != NULL && key_type[0] == '(';
			return &filter->base;
		}
		PyErr_Format(PyExc_ValueError, "invalid bloom filter: %s", problem);
	}
	Py_DECREF(filter);
	return NULL;
}

static void
free_filter(PyObject *self)
{
	PyTypeObject *type = Py_TYPE(self);

	bf_view_close(((Filter *) self)->view);
	Py_XDECREF(((Filter *) self)->bytes);
	PyObject_Free(self);
	Py_DECREF(type);
}

static bool
refuse(const Filter *filter, PyObject *key)
{
	PyErr_Format(PyExc_TypeError, "%.200R is not a key of type %s", key,
				 bf_view_key_type(filter->view));
	return false;
}

/* Takes over the reference.  Returns NULL after an exception. */
static PyObject *
keep(Fields *fields, PyObject *object)
{
	bool is_kept = object != NULL &&
				   (fields->made != NULL || (fields->made = PyList_New(0)) != NULL) &&
				   PyList_Append(fields->made, object) == 0;

	Py_XDECREF(object);
	return is_kept ? object : NULL;
}

/* A UUID or an address stands for its text.  Any other object stands for itself. */
static PyObject *
plain_form(Fields *fields, PyObject *value, const char *type)
{
	if (PyUnicode_Check(value) || PyLong_Check(value) || PyBytes_Check(value) ||
		value == Py_None)
		return value;
	if (PyByteArray_Check(value) || PyMemoryView_Check(value))
		return keep(fields, PyBytes_FromObject(value));
	if (strcmp(type, "uuid") == 0 || strcmp(type, "inet") == 0)
		return keep(fields, PyObject_Str(value));
	return PyIndex_Check(value) ? keep(fields, PyNumber_Index(value)) : value;
}

/* Returns false after an exception. */
static bool
add_field(Fields *fields, const Filter *filter, size_t number, PyObject *value,
		  PyObject *key)
{
	BfField *field = &fields->fields[fields->count++];
	Py_ssize_t length = 0;
	int overflow = 0;

	if ((value = plain_form(fields, value, bf_view_field_type(filter->view, number))) ==
		NULL)
		return false;
	if (PyUnicode_Check(value))
	{
		const char *text = PyUnicode_AsUTF8AndSize(value, &length);

		*field = (BfField){BF_STRING_FIELD, 0, text, (size_t) length};
		return text != NULL;
	}
	if (PyBytes_Check(value))
		*field = (BfField){BF_BYTES_FIELD, 0, PyBytes_AsString(value),
						   (size_t) PyBytes_Size(value)};
	else if (PyLong_Check(value) && !PyBool_Check(value))
		*field = (BfField){BF_INTEGER_FIELD,
						   PyLong_AsLongLongAndOverflow(value, &overflow), NULL, 0};
	else if (value == Py_None)
		*field = (BfField){BF_NULL_FIELD, 0, NULL, 0};
	else
		return refuse(filter, key);
	return overflow == 0 || refuse(filter, key);
}

/* The key must outlast its fields. */
static bool
add_key(Fields *fields, const Filter *filter, PyObject *key)
{
	size_t count = bf_view_field_count(filter->view);

	if (!filter->is_row)
		return add_field(fields, filter, 0, key, key);
	if (!PyTuple_Check(key) || (size_t) PyTuple_Size(key) != count)
		return refuse(filter, key);
	for (size_t i = 0; i < count; i++)
		if (!add_field(fields, filter, i, PyTuple_GetItem(key, (Py_ssize_t) i), key))
			return false;
	return true;
}

/* Fills in the answers for some keys.  Returns false after an exception. */
static bool
probe_batch(const Filter *filter, PyObject *const *keys, size_t count, uint8_t *answers)
{
	bool is_read = true;
	Fields fields;

	if (bf_view_key_type(filter->view) == NULL)
		return memset(answers, 0, count) != NULL;
	fields.made = NULL;
	fields.count = 0;
	for (size_t i = 0; i < count && is_read; i++)
		is_read = add_key(&fields, filter, keys[i]);
	if (is_read && count == 1)
	{
		BfAnswer answer = bf_view_key(filter->view, fields.fields, fields.count);

		answers[0] = answer != BF_ABSENT;
		is_read = answer != BF_WRONG_KEY_TYPE || refuse(filter, keys[0]);
	}
	else if (is_read)
	{
		size_t read = bf_view_keys(filter->view, fields.fields, count, answers);

		is_read = read == count || refuse(filter, keys[read]);
	}
	Py_XDECREF(fields.made);
	return is_read;
}

static int
contains(PyObject *self, PyObject *key)
{
	uint8_t answer = 1;

	return probe_batch((Filter *) self, &key, 1, &answer) ? answer : -1;
}

static bool
answer_all(const Filter *filter, PyObject *keys, PyObject *answers)
{
	size_t most = BATCH_FIELDS / bf_view_field_count(filter->view);
	size_t total = (size_t) PyTuple_Size(keys);

	for (size_t first = 0; first < total; first += most)
	{
		PyObject *batch[BATCH_FIELDS];
		uint8_t found[BATCH_FIELDS];
		size_t count = 0;

		for (; count < most && first + count < total; count++)
			batch[count] = PyTuple_GetItem(keys, (Py_ssize_t) (first + count));
		if (PyErr_CheckSignals() < 0 || !probe_batch(filter, batch, count, found))
			return false;
		for (size_t i = 0; i < count; i++)
			PyList_SetItem(answers, (Py_ssize_t) (first + i),
						   PyBool_FromLong(found[i]));
	}
	return true;
}

/* The keys go into a tuple, which no code that a key runs can change. */
static PyObject *
might_contain_each(PyObject *self, PyObject *given)
{
	PyObject *keys;
	PyObject *answers;

	if (PyUnicode_Check(given) || PyBytes_Check(given))
		return PyErr_Format(PyExc_TypeError,
							"the keys must be a list or another iterable, not one key");
	if ((keys = PySequence_Tuple(given)) == NULL)
		return NULL;
	answers = PyList_New(PyTuple_Size(keys));
	if (answers != NULL && !answer_all((Filter *) self, keys, answers))
		Py_CLEAR(answers);
	Py_DECREF(keys);
	return answers;
}

static PyObject *
get_kind(PyObject *self, void *closure)
{
	return PyUnicode_FromString(bf_view_kind(((Filter *) self)->view));
}

static PyObject *
get_key_type(PyObject *self, void *closure)
{
	return Py_BuildValue("z", bf_view_key_type(((Filter *) self)->view));
}

PyMODINIT_FUNC
PyInit__core(void)
{
	static PyMethodDef methods[] = {{"might_contain_each", might_contain_each, METH_O,
									 "A list with an answer for each key."},
									{0}};
	static PyGetSetDef properties[] = {
		{"kind", get_kind, NULL, "The kind of filter, such as 'blocked'."},
		{"key_type", get_key_type, NULL, "None if the filter has never had a key."},
		{0}};
	static PyType_Slot slots[] = {
		{Py_tp_doc,
		 "A Bloom filter. 'key in filter' is false only if the key is certainly absent."},
		{Py_tp_new, new_filter},
		{Py_tp_dealloc, free_filter},
		{Py_sq_contains, contains},
		{Py_tp_methods, methods},
		{Py_tp_getset, properties},
		{0}};
	static PyType_Spec class = {"pg_bloomfilter.Filter", sizeof(Filter), 0,
								Py_TPFLAGS_DEFAULT, slots};
	static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "pg_bloomfilter._core",
									 NULL, -1};
	PyObject *module = PyModule_Create(&definition);
	PyObject *type = module != NULL ? PyType_FromSpec(&class) : NULL;

	if (type == NULL || PyModule_AddObjectRef(module, "Filter", type) < 0)
		Py_CLEAR(module);
	Py_XDECREF(type);
	return module;
}
